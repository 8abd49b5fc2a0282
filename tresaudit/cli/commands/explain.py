import os
import shlex
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from tresaudit.cli.options import ConfigOption, Format, FormatOption, SacctmgrOption, ScontrolOption
from tresaudit.cli.output import print_rows
from tresaudit.cli.spelling import to_json
from tresaudit.common.text import printable
from tresaudit.errors import TresauditError

_FIGURES = {
    "nodes": "Nodes",
    "tasks": "Tasks",
    "tasks_per_gpu": "Tasks per GPU",
    "cpus_per_gpu": "CPUs per GPU",
    "min_cpus": "CPUs, at least",
    "mem_per_cpu_mib": "MiB per CPU",
    "mem_per_gpu_mib": "MiB per GPU",
    "mem_mib": "MiB in all",
}
_LEVELS = ("requested", "job", "batch", "step")


def explain(
    line: Annotated[list[str], typer.Argument(metavar="COMMAND", help="An sbatch, srun or salloc line, after --.")],
    slurm_version: Annotated[
        str | None,
        typer.Option(metavar="RELEASE", help="Such as 23.02. Default: the description's release, else the newest."),
    ] = None,
    config: ConfigOption = None,
    scontrol: ScontrolOption = None,
    sacctmgr: SacctmgrOption = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Trace every rule of the policy.")] = False,
    form: FormatOption = Format.table,
) -> None:
    """Say what Slurm should record for a job, without submitting it.

    Warns of the bugs that it would meet, and estimates its charge. Exits 1 if Slurm or the site's
    policy would refuse the line.

    \b
    Examples:
      tresaudit explain -- sbatch -N2 --gres=mps:51 job.sh
      tresaudit explain --slurm-version 22.05 -- srun --gpus=2 --ntasks-per-gpu=2 hostname
      tresaudit explain --config pawsey.toml --scontrol cluster.txt -v -- salloc -p gpu --gres=gpu:1
    """
    from tresaudit.bugs.given_release import named_release
    from tresaudit.site.config import load_config
    from tresaudit.tasks import explain as use

    release = named_release("--slurm-version", slurm_version) if slurm_version else None
    try:
        argv = shlex.split(line[0]) if len(line) == 1 else line
    except ValueError as error:
        raise TresauditError(f"cannot read the command line: {error}") from error
    settings = load_config(config)
    inventory = use.inventory_for(scontrol or [], settings.policy)
    charge = use.charger(settings, inventory, sacctmgr or [], os.environ)
    answer = use.explain(argv, os.environ, settings.policy, inventory, release, charge)
    if form is Format.json:
        print(to_json(answer))
    elif form is Format.csv:
        columns = ("component", "section", "name", "value")
        print_rows(columns, (dict(zip(columns, row, strict=True)) for row in _flat(answer)), form)
    else:
        _print_answer(answer, verbose)
    if not answer["valid"] or (answer["policy"] and answer["policy"]["rules"]):
        raise typer.Exit(1)


def _print_answer(answer: dict[str, Any], verbose: bool) -> None:
    lines = ["Slurm: valid" if answer["valid"] else "Slurm: refused", *(f"  {text}" for text in answer["problems"])]
    if policy := answer["policy"]:
        lines.append(f"Policy: {policy['verdict']}")
        lines += [
            f"  {ruling['partition']}: {ruling['rule']} {ruling['outcome']}: {ruling['message']}"
            for ruling in policy["trace" if verbose else "rules"]
        ]
    lines += [f"Note: {note}" for note in answer["notes"]]
    print("\n".join(map(printable, lines)))
    for bug in answer["bugs"]:
        _warn_of(bug)
    for index, component in enumerate(answer.get("components", [answer])):
        if "components" in answer:
            print(f"\nComponent {index}")
        _print_component(component)


def _warn_of(bug: dict[str, Any]) -> None:
    from tresaudit.cli.prose import COLOURS, say

    meets = f"the job {'will' if bug['certain'] else 'may'} meet {bug['bug_id']}, a bug of Slurm {bug['release']}."
    say(f"{meets} {bug['symptom']}", label="Warning: ", style=COLOURS["warning"])
    say(bug["charge"], 2, "Charge: ", "bold")
    say(bug["workaround"], 2, "Way round: ", "bold")


def _print_component(component: dict[str, Any]) -> None:
    if figures := [f"{label}: {component[name]}" for name, label in _FIGURES.items() if name in component]:
        print("", *figures, sep="\n")
    expected = component["expected"]
    if names := sorted({tres for counts in expected.values() for tres in counts}):
        print()
        rows = [{"tres": tres, **{level: expected[level].get(tres) for level in _LEVELS}} for tres in names]
        print_rows(("tres", *_LEVELS), rows, Format.table)
        if any(None in row.values() for row in rows):
            print("Blank: there is no such record, or the line does not determine the count.")
    if fields := component["scontrol"]:
        print("\nscontrol show job:", *(printable(f"  {name}={value}") for name, value in fields.items()), sep="\n")
    if "charges" in component:
        from tresaudit.cli.charge_view import print_estimates

        print_estimates(component["charges"])


def _flat(answer: dict[str, Any]) -> Iterator[tuple[int | None, str, str, object]]:
    yield None, "slurm", "valid", str(answer["valid"]).lower()
    yield from ((None, "slurm", "problem", text) for text in answer["problems"])
    yield from ((None, "slurm", "note", text) for text in answer["notes"])
    yield from ((None, "bug", bug["bug_id"], "will" if bug["certain"] else "may") for bug in answer["bugs"])
    if policy := answer["policy"]:
        yield None, "policy", "verdict", policy["verdict"]
        yield from ((None, "policy", ruling["rule"], ruling["message"]) for ruling in policy["rules"])
    for index, component in enumerate(answer.get("components", [answer])):
        yield from ((index, "figure", name, component[name]) for name in _FIGURES if name in component)
        for section, values in {**component["expected"], "scontrol": component["scontrol"]}.items():
            yield from ((index, section, name, value) for name, value in values.items())
        yield from ((index, f"charge_for_{c['span']}", c["unit"], c["amount"]) for c in component.get("charges", ()))
