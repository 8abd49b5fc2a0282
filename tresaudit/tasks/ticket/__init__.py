"""A report of one job's wrong accounting for SchedMD, which names no user, account, path or job."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from tresaudit.bugs.catalogue import known_bugs
from tresaudit.bugs.wording import facts_of
from tresaudit.checks.catalogue import Check, only_built_in
from tresaudit.common.text import printable
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.outputs.opening import opened
from tresaudit.site.inventory import Inventory
from tresaudit.site.periods import SnapshotPeriod
from tresaudit.store import Store
from tresaudit.tasks.descriptions import described_at, read_descriptions
from tresaudit.tasks.show import JobRuns, Row, Run
from tresaudit.tasks.ticket.cluster import node_lines, partition_lines, setting_lines
from tresaudit.tasks.ticket.privacy import Names
from tresaudit.tasks.ticket.reproducer import reproducer

_SACCT_FIELDS = {
    **{"State": "state", "Submit": "submit_time", "Start": "start_time", "End": "end_time", "ElapsedRaw": "elapsed_s"},
    **{"Suspended": "suspended_s", "NNodes": "nodes", "NodeList": "node_list", "NTasks": "tasks"},
    **{"ReqTRES": "req_tres_text", "AllocTRES": "alloc_tres_text"},
}
_MOST_STEPS = 20
"""Of those without a finding. A job can have thousands."""
_CHECKS_OF_THE_SITE = ("policy-", "waiver-")
_RUNS = """select *, earlier_jobs < max(earlier_jobs) over (partition by cluster, job_id) as is_of_an_earlier_job
    from with_earlier_jobs('selected_runs') order by cluster, submit_time, job_id_raw"""


def write_ticket(request: Request, store: Path | None) -> str:
    """Of the job that the request selects."""
    checks = only_built_in(request.config.checks, Store(store).manifest.replaced_checks if store else ())
    with opened(request, store, tells_of_names=False) as db:
        selected = JobRuns(db, request)
        listed = db.rows(db.build_for(_RUNS))
        _require_one_job(listed, request)
        if others := {run["run_id"] for run in listed if run["is_of_an_earlier_job"]}:
            warnings.warn("this is of the latest job with that id; choose an earlier one with -E", stacklevel=1)
        own = (run for run in selected if not (run.job and run.job["run_id"] in others))
        runs = [replace(run, findings=list(_for_schedmd(run.findings, checks))) for run in own]
    jobs = [run.job for run in runs if run.job]
    names, findings = Names(jobs), [finding for run in runs for finding in run.findings]
    first = next((run.job for run in runs if run.job and run.findings), jobs[-1])
    snapshots = read_descriptions(request, store, is_live=not request.inputs.files)
    period = described_at(snapshots, first["cluster"], first["start_time"] or first["submit_time"])
    inventory = period.sides[-1] if period else Inventory()
    undescribed = ["Not known: give --scontrol with `scontrol show config`, `show node` and `show partition`."]
    release = _release(next(run for run in runs if run.job is first).releases, period)
    sections = {
        "Release": release or undescribed,
        "Problem": list(_problem(findings, checks, bool(release))) or ["tresaudit found nothing wrong with this job."],
        "Expected and recorded": list(dict.fromkeys(_difference(each, checks, names) for each in findings)),
        "Records (as sacct --duplicates --parsable2; times in UTC, Suspended in seconds)": list(_records(runs, names)),
        "Settings": list(setting_lines(inventory)) or undescribed,
        "Nodes": list(node_lines(inventory, jobs, names)) or (undescribed if first["node_list"] else []),
        "Partitions (memory's weight is for each MiB)": list(partition_lines(inventory, jobs, names)),
        "To reproduce": [reproducer(runs, first, names)],
    }
    lines = [f"Accounting of job {request.inputs.jobs}"]
    for title, body in sections.items():
        lines += ["", title, "-" * len(title), *body] if body else []
    return names.without_licenses("\n".join(map(printable, lines)))


def _require_one_job(runs: Sequence[Row], request: Request) -> None:
    given, jobs = request.inputs.jobs, [run for run in runs if not run["is_orphan"]]
    if not jobs:
        raise TresauditError(f"only steps of job {given} are recorded, and a ticket needs the job's own record")
    if len({run["cluster"] for run in runs}) > 1:
        raise TresauditError(f"several clusters have a job {given}; choose one with -M")
    if len({job["job_id"].partition("+")[0] for job in jobs}) > 1:
        raise TresauditError(f"{given} is more than one job; give one, such as {jobs[0]['job_id']}")


def _for_schedmd(findings: Iterable[Row], checks: dict[str, Check]) -> Iterator[Row]:
    """Not those of the site's own checks and rules, which are no fault of Slurm's and can quote anything."""
    for finding in findings:
        is_of_slurm = finding["check_id"] in checks and not finding["check_id"].startswith(_CHECKS_OF_THE_SITE)
        is_fault = finding["severity"] != "info" or finding["bug_id"]
        if is_of_slurm and is_fault and finding["status"] != "resolved":
            yield finding


def _release(of_the_run: Sequence[Row], period: SnapshotPeriod | None) -> list[str]:
    if known := [each["release"] for each in of_the_run if each["is_known"]]:
        return [f"Slurm {' and then '.join(sorted(known))}"]
    shown = (side.config.get("SLURM_VERSION") for side in (period.sides if period else ()))
    releases = " or ".join(dict.fromkeys([each["release"] for each in of_the_run] or filter(None, shown)))
    return [f"Slurm {releases}, as seen at another time than the job's"] if releases else []


def _problem(findings: Sequence[Row], checks: dict[str, Check], knows_release: bool) -> Iterator[str]:
    bugs = known_bugs()
    for bug_id in dict.fromkeys(finding["bug_id"] for finding in findings if finding["bug_id"] in bugs):
        facts = facts_of(bugs[bug_id])
        facts["Caveat"] = bugs[bug_id].facts.caveat
        yield from _wrapped(("" if knows_release else "Likely: ") + bugs[bug_id].facts.symptom)
        for label in filter(facts.get, ("Charge", "Releases", "Commits", "Caveat")):
            yield from _wrapped(f"- {label}: {facts[label]}")
    unexplained = (finding for finding in findings if finding["bug_id"] not in bugs)
    yield from dict.fromkeys(checks[finding["check_id"]].manual.summary for finding in unexplained)


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, 100, subsequent_indent="  ", break_on_hyphens=False)


def _difference(finding: Row, checks: dict[str, Check], names: Names) -> str:
    """Numbers always, and words only from a check that quotes no user, and only if they hold no private name."""
    manual = checks[finding["check_id"]].manual

    def shown(column: str) -> str | None:
        text: str = finding[column] or ""
        return text if text.isdigit() or (text and not manual.quotes_users and not names.is_private(text)) else None

    expected, source, actual = map(shown, ("expected", "expected_from", "actual"))
    record = ".".join(filter(None, (finding["job_id"], finding["step"])))
    values = f" Expected {expected}{f' (from {source})' if source else ''}; recorded {actual}."
    said = shown("message") or " ".join(filter(None, (manual.summary, finding["tres"])))
    return f"{record}: {said.removesuffix('.')}.{values if expected and actual else ''}"


def _records(runs: Sequence[Run], names: Names) -> Iterator[str]:
    yield "|".join(["JobID", *_SACCT_FIELDS])
    for run in runs:
        blamed = {finding["step"] for finding in run.findings}
        steps = [step for n, step in enumerate(run.steps) if n < _MOST_STEPS or step["step"] in blamed]
        for record in [*filter(None, [run.job]), *steps]:
            cells = record | {"node_list": record["node_list"] and names.hosts(record["node_list"])}
            job_id = ".".join(filter(None, (record["job_id"], record.get("step"))))
            yield "|".join([job_id, *(_cell(cells.get(column)) for column in _SACCT_FIELDS.values())])
        if left_out := len(run.steps) - len(steps):
            yield f"({left_out:,} more steps have no finding)"


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%S}"
    return "" if value is None else str(value)
