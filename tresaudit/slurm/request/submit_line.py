"""What a recorded SubmitLine proves. It is the arguments joined by spaces, so a value's end can be in doubt."""

from collections.abc import Mapping, Sequence

import msgspec

from tresaudit.slurm.request.model import JobRequest, build_request
from tresaudit.slurm.request.options import COMMANDS, NEWEST, Option, option_table
from tresaudit.slurm.request.scanner import candidates, scan
from tresaudit.slurm.request.submission import MAX_COMPONENTS

# Prose and shell text, in which what looks like an option may be none.
_PROSE = {"wrap", "comment", "extra", "bb"}
# Names and paths: a bare word after one of these may be the rest of its value.
_MAY_HOLD_SPACES = {
    *("job-name", "chdir", "output", "error", "input", "export", "export-file", "constraint", "prefer", "bbf"),
    *("nodelist", "exclude", "nodefile", "container", "begin", "deadline", "dependency", "mail-user", "wckey"),
    *("prolog", "epilog", "task-prolog", "task-epilog", "bcast", "pty", "batch"),
}


class SubmitLine(msgspec.Struct, frozen=True):
    """Options that are certainly on the line. Directives, variables, defaults and filters may have added others."""

    components: tuple[JobRequest, ...]
    """In order. A line that is in doubt may have had more."""
    doubtful: frozenset[str]
    """Options that may or may not have been given further on. None of them is in the last component."""


def read_submit_line(text: str, job_name: str | None = None, plugin_options: tuple[str, ...] = ()) -> SubmitLine | None:
    """None unless the line starts with sbatch, srun or salloc. Never raises.

    The record's `job_name` settles where the value of -J ends.
    """
    words = text.split(" ")
    command = words[0].rpartition("/")[2]
    if command not in COMMANDS:
        return None
    table = option_table(command, NEWEST, plugin_options)
    words = _rejoin_name(words, job_name, table)
    components: list[JobRequest] = []
    start = 1
    while True:
        options, end, certain = _certain_options(words, start, table, job_name)
        following = words.index(":", end) if ":" in words[end:] else None
        continues = following == end or (command == "srun" and following is not None)
        continues &= not _PROSE.intersection(options) and len(components) < MAX_COMPONENTS
        doubtful = set() if certain else _possible_options(words[end : following if continues else None], table)
        components.append(build_request(command, {k: v for k, v in options.items() if k not in doubtful}))
        if following is None or not continues:
            return SubmitLine(tuple(components), frozenset(doubtful))
        start = following + 1


def _certain_options(
    words: Sequence[str], start: int, table: Mapping[str, Option], job_name: str | None
) -> tuple[dict[str, str], int, bool]:
    """The options, the index after them, and whether they certainly end there."""
    options: dict[str, str] = {}
    end, certain = start, True
    for given in scan(words, table, start):
        if given.problem:
            return options, end, False
        options[given.name], end = given.value, given.end
        if given.name in _PROSE:
            return options, end, False
        is_whole_name = given.name == "job-name" and _as_recorded(given.value) == _as_recorded(job_name or "")
        certain = given.known and (given.name not in _MAY_HOLD_SPACES or is_whole_name)
    return options, end, certain and words[end : end + 1] != [""]


def _possible_options(words: Sequence[str], table: Mapping[str, Option]) -> set[str]:
    names: set[str] = set()
    for word in set(words):
        if word.startswith("--") and len(word) > 2:
            names |= {option.name for option in candidates(word.partition("=")[0], table)}
        elif word.startswith("-"):
            names |= {given.name for given in scan([word], table) if given.known}
    # --gres replaces the count of --gpus-per-node.
    return names | {"gpus-per-node"} if "gres" in names else names


def _rejoin_name(words: list[str], job_name: str | None, table: Mapping[str, Option]) -> list[str]:
    """Makes one word of a job name that has spaces."""
    if not job_name or " " not in job_name:
        return words
    for given in scan(words, table, 1):
        first, last = given.end - 1, given.end + job_name.count(" ")
        whole = " ".join([given.value, *words[given.end : last]])
        if given.name == "job-name" and _as_recorded(whole) == _as_recorded(job_name):
            return [*words[:first], " ".join(words[first:last]), *words[last:]]
    return words


def _as_recorded(name: str) -> str:
    return name.replace('"', "`")
