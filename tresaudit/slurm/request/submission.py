"""A whole command, with its script and environment, as Slurm would take it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from tresaudit.common.text import shortened
from tresaudit.slurm.request.model import JobRequest, build_request
from tresaudit.slurm.request.options import COMMANDS, NEWEST, Option, Version, option_table, options_from_environment
from tresaudit.slurm.request.refusals import MEMORY_OPTIONS, refusals
from tresaudit.slurm.request.scanner import Given, scan
from tresaudit.slurm.request.script import directives, script_problem

MAX_COMPONENTS = 128

# Typing one option of a set makes Slurm ignore the environment variables of the others.
_EXCLUDING_EACH_OTHER = (
    MEMORY_OPTIONS,
    ("ntasks-per-gpu", "ntasks-per-tres"),
    ("cpus-per-gpu", "cpus-per-task"),
    ("tres-per-task", "gpus-per-task"),
    ("tres-per-task", "cpus-per-task"),
)


@dataclass(frozen=True)
class Submission:
    components: tuple[JobRequest, ...]
    """One, unless the job is heterogeneous."""
    notes: tuple[str, ...]
    """What could not be taken into account."""

    @property
    def problems(self) -> list[str]:
        """Why Slurm would refuse it."""
        return [
            f"component {index}: {problem}" if len(self.components) > 1 else problem
            for index, request in enumerate(self.components)
            for problem in request.problems
        ]


def parse_command(
    argv: Sequence[str],
    env: Mapping[str, str] | None = None,
    read_script: Callable[[str], str | None] = lambda path: None,
    version: Version = NEWEST,
    plugin_options: tuple[str, ...] = (),
) -> Submission:
    """The line overrides the environment, which overrides #SBATCH lines.

    `read_script` gives a script's text, or None. Raises ValueError only if the command is not sbatch, srun or salloc,
    or has more components than Slurm allows.
    """
    command = argv[0].rpartition("/")[2] if argv else ""
    if command not in COMMANDS:
        raise ValueError(f"{shortened(command)!r} is not sbatch, srun or salloc")
    table = option_table(command, version, plugin_options)
    typed, operands = _split_components(command, argv, table)
    notes: list[str] = []
    problems: list[str] = []
    written: list[list[Given]] = []
    wrapped = any(given.name == "wrap" for component in typed for given in component)
    if command == "srun" and not operands:
        problems.append("srun needs a program to run")
    elif command == "sbatch" and operands and wrapped:
        problems.append("--wrap cannot be used with a script or its arguments")
    elif command == "sbatch" and operands:
        if (script := read_script(operands[0])) is None:
            notes.append(f"{operands[0]} could not be read, so its #SBATCH lines are not taken into account")
        else:
            written, problems = _read_directives(script, table)
    if max(len(typed), len(written)) > MAX_COMPONENTS:
        raise ValueError(f"a job has at most {MAX_COMPONENTS} components")
    inherited = options_from_environment(command, env or {}, version)
    requests = []
    for in_script, on_line in zip_longest(written, typed, fillvalue=list[Given]()):
        given = in_script + on_line
        notes += [_unknown(option) for option in given if not option.known and not option.problem]
        problems += [option.problem for option in given if option.problem]
        request = build_request(command, _merged(in_script, inherited, on_line), problems)
        requests.append(replace(request, problems=request.problems or tuple(dict.fromkeys(refusals(request, version)))))
        problems = []
    return Submission(tuple(requests), tuple(notes))


def _split_components(
    command: str, argv: Sequence[str], table: Mapping[str, Option]
) -> tuple[list[list[Given]], list[str]]:
    """The options of each component, and the script or program with its arguments."""
    components: list[list[Given]] = []
    operands: list[str] = []
    start = 1
    while True:
        components.append(list(scan(argv, table, start)))
        start = components[-1][-1].end if components[-1] else start
        # Each component of an srun can have its own program.
        while start < len(argv) and (argv[start] != ":" or (operands and command != "srun")):
            if operands or argv[start] != "--":
                operands.append(argv[start])
            start += 1
        if start == len(argv):
            return components, operands
        start += 1


def _read_directives(script: str, table: Mapping[str, Option]) -> tuple[list[list[Given]], list[str]]:
    problems = [problem] if (problem := script_problem(script)) else []
    try:
        written = directives(script)
    except ValueError as error:
        return [], [*problems, str(error)]
    components = [list(scan(words, table)) for words in written]
    for words, given in zip(written, components, strict=True):
        if stray := words[given[-1].end if given else 0 :]:
            problems.append(f"{shortened(stray[0])!r} in an #SBATCH line is not an option")
    return components, problems


def _merged(in_script: list[Given], inherited: Mapping[str, str], on_line: list[Given]) -> dict[str, str]:
    written, typed = ({o.name: o.value for o in given if not o.problem} for given in (in_script, on_line))
    explicit = (set(written) - set(inherited)) | set(typed)
    ignored = {name for group in _EXCLUDING_EACH_OTHER if explicit.intersection(group) for name in group}
    # A job exports --tres-per-task along with the two options that it repeats. It conflicts with --ntasks-per-gpu
    # only if it names GPUs.
    if "tres-per-task" in inherited:
        ignored |= {"gpus-per-task", "cpus-per-task"}
        if "gpu" not in inherited["tres-per-task"] and {"ntasks-per-gpu", "ntasks-per-tres"} & {*explicit, *inherited}:
            ignored.add("tres-per-task")
    kept = {name: value for name, value in inherited.items() if name not in ignored}
    return {name: value for name, value in written.items() if name not in inherited} | kept | typed


def _unknown(option: Given) -> str:
    return f"--{option.name} is not one of Slurm's options: the line is refused unless a plugin adds it"
