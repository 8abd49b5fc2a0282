import shlex
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import FailOnOption, Format, FormatOption, HtmlOption, Severity, refuse_nan
from tresaudit.cli.output import print_rows, reader_may_leave, warn
from tresaudit.cli.spelling import to_json
from tresaudit.common.text import printable
from tresaudit.loading.inputs import Inputs

if TYPE_CHECKING:
    from tresaudit.tasks.probe.plan import Trial
    from tresaudit.tasks.probe.target import Target

_NOT_TAKEN = (
    "qos",
    "with_sub_accounts",
    "sacctmgr",
    "sacct",
    "db",
    "slurmdbd_conf",
    "db_option_file",
    "jobs",
    "user",
    "accounts",
    "partition",
    "scontrol",
    "as_of",
)


@takes_inputs("live", "filters", without=_NOT_TAKEN)
def probe(
    inputs: Inputs,
    submit: Annotated[bool, typer.Option("--submit", help="Run the jobs. Without this, only print the plan.")] = False,
    partition: Annotated[
        str | None, typer.Option("-p", "--partition", metavar="NAME", help="Default: the first with GPU nodes.")
    ] = None,
    account: Annotated[
        str | None, typer.Option("-A", "--account", metavar="NAME", help="The account to charge.")
    ] = None,
    qos: Annotated[str | None, typer.Option("--qos", metavar="NAME", help="The jobs' QOS.")] = None,
    reservation: Annotated[str | None, typer.Option(metavar="NAME", help="The reservation to run in.")] = None,
    num_nodes: Annotated[int | None, typer.Option(metavar="N", min=1, help="Use only the first N GPU nodes.")] = None,
    num_gpus: Annotated[int | None, typer.Option(metavar="N", min=1, help="Use at most N GPUs of a node.")] = None,
    deadline: Annotated[
        float,
        typer.Option(
            metavar="SECONDS", min=1, max=1e7, callback=refuse_nan, help="Then cancel the jobs that have not ended."
        ),
    ] = 1800,
    workdir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Keep the jobs' files here. The nodes must share it. Default: use ./, keep none."
        ),
    ] = None,
    store: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the records and findings here, and write DIR/report.html.")
    ] = None,
    html: HtmlOption = None,
    form: FormatOption = Format.table,
    fail_on: FailOnOption = Severity.error,
) -> None:
    """Submit tiny jobs with known counts, and verify their records.

    Exits 0 if nothing is at or above --fail-on, 1 if something is, and 2 if the probe could not be done.

    \b
    Examples:
      tresaudit probe
      tresaudit probe --submit -p gpu -A admin --reservation upgrade --html probe.html
      tresaudit probe --submit --include 'gpu[01-02]'
    """
    from tresaudit.cli.results import print_audit
    from tresaudit.loading.request import Request
    from tresaudit.outputs.audit_tables import present_audit
    from tresaudit.outputs.destinations import require_writable
    from tresaudit.outputs.publish import publish
    from tresaudit.tasks.probe.plan import plan
    from tresaudit.tasks.probe.run import probing
    from tresaudit.tasks.probe.target import ProbeLimits, ask_description, ask_reserved_nodes, find_target

    request = Request.of(inputs)
    require_writable("--html", html, request, store)
    limits = ProbeLimits(partition, account, qos, reservation, num_nodes, num_gpus)
    description = ask_description(request.timeout_s)
    reserved = ask_reserved_nodes(reservation, request.timeout_s) if reservation else None
    target = find_target(description, inputs, limits, reserved)
    trials = plan(target)
    if not submit:
        with reader_may_leave():
            _print_plan(target, trials, form)
        return
    # However the probe is stopped, it cancels its jobs first.
    for number in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with probing(request, target, trials, deadline, workdir, store) as done:
        present_audit(done)
        publish(done, html)
        with reader_may_leave():
            print_audit(done, form)
        raise typer.Exit(done.has_findings(fail_on))


def _print_plan(target: "Target", trials: "list[Trial]", form: Format) -> None:
    from tresaudit.tasks.probe.judge import untracked
    from tresaudit.tasks.probe.plan import cost

    rows = [
        {
            "trial": trial.name,
            "action": "skip" if trial.skipped else "submit" if trial.is_job else "test-only",
            "command": shlex.join([*map("=".join, trial.env.items()), *trial.command]) or None,
            "reason": trial.skipped,
        }
        for trial in trials
    ]
    total = cost(target, trials)
    summary = (
        f"{total['jobs']} jobs in partition {target.partition} would take at most {total['node_minutes']} node-minutes"
        f" and {total['gpu_minutes']} GPU-minutes. Nothing was submitted: add --submit."
    )
    if form is Format.json:
        print(to_json({"partition": target.partition, "nodes": target.slots, "cost": total, "trials": rows}))
    elif form is Format.csv:
        print_rows(list(rows[0]), rows, form)
    else:
        width = max(len(trial.name) for trial in trials)
        for row in rows:
            print(printable(f"{row['trial']:{width}}  {row['command'] or 'skipped: ' + str(row['reason'])}"))
        print(printable(summary))
    for verdict in untracked(target):
        warn(f"{verdict.severity}: {verdict.message}")
