"""The #SBATCH lines of a batch script."""

import re
from collections.abc import Iterator

_DIRECTIVE = re.compile("#SBATCH|#SLURM")
_WORD = re.compile(r"""(?:\\.|"[^"]*+"|'[^']*+'|[^\s"'#\\])++|#.*|["']""")
_QUOTED = re.compile(r"""\\(.)|"([^"]*)"|'([^']*)'""")


def script_problem(script: str) -> str | None:
    if script.startswith("\ufeff"):
        return "the script starts with a byte order mark; save it as UTF-8 without one"
    if not script.startswith("#!"):
        return "the script's first line must start with #! and name an interpreter"
    if "\r\n" in script:
        return "the script has DOS line breaks; convert it with dos2unix"
    return "the script holds a NUL character" if "\0" in script else None


def directives(script: str) -> list[list[str]]:
    """The words of each heterogeneous component, up to the first command. Raises ValueError."""
    components: list[list[str]] = [[]]
    for number, line in enumerate(script.removeprefix("\ufeff").split("\n"), 1):
        if found := _DIRECTIVE.match(line):
            words = list(_words(line[found.end() :], number))
            if words and words[0].lower() in ("hetjob", "packjob"):
                components.append([])
            else:
                components[-1] += words
        elif line.strip() and not line.lstrip().startswith("#"):
            break
    return components


def _words(text: str, line_number: int) -> Iterator[str]:
    for word in _WORD.findall(text):
        if word in ("'", '"'):
            raise ValueError(f"line {line_number} of the script has an unmatched {word}")
        if not word.startswith("#"):
            yield _QUOTED.sub(lambda found: "".join(found.groups("")), word)
