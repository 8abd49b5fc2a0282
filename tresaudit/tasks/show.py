"""One job: its runs, with the counts of job and steps side by side, and its findings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from tresaudit.billing.workings import Charges
from tresaudit.checks.catalogue import load_catalogue
from tresaudit.errors import TresauditError
from tresaudit.ledger.diagnoses import remedy_of
from tresaudit.loading.request import Request
from tresaudit.site.expectations import read_expectations
from tresaudit.site.snapshots import Snapshot
from tresaudit.slurm.request import gres_asked, read_submit_line
from tresaudit.slurm.tres import canonical_counts, canonical_tres_name
from tresaudit.tasks.billing_count import billing_in_words
from tresaudit.workspace import Database

Row = dict[str, Any]
Counts = dict[str, int | None]
REQUESTED, JOB = "requested", "job"
_STEP_ORDER = (
    """list_position(['batch', 'interactive', 'extern'], step), try_cast(split_part(step, '+', 1) as bigint), step"""
)


@dataclass(frozen=True)
class Cell:
    record: str
    """`requested`, `job`, or a step."""
    tres: str
    count: int | None
    expected: int | None
    differs: bool
    corrected: int | None = None
    """What the job held, by the ledger; None for another record, or if it is unknown."""


@dataclass(frozen=True)
class Run:
    job: Row | None
    """None for orphan steps."""
    steps: list[Row]
    cells: list[Cell]
    findings: list[Row]
    """Each with its `remedy`."""
    corrections: list[Row]
    releases: list[Row]
    billing: str | None
    """How the billing count comes about."""
    charges: Charges | None = None
    efficiency: Row | None = None
    """Its row of that view."""


def show_job(db: Database, request: Request, snapshots: Sequence[Snapshot] = ()) -> list[Run]:
    """The runs among the database's tables, which the request has selected."""
    jobs = {job["run_id"]: job for job in db.rows("from jobs order by cluster, submit_time, job_id_raw")}
    steps = _by_run(db.rows(f"from steps order by {_STEP_ORDER}"))
    if not jobs and not steps:
        raise TresauditError(f"there is no job {request.inputs.jobs} in these records; check the id, -M and the period")
    remedies = {check.id: check.manual.remedy for check in load_catalogue(request.config.checks).values()}
    order = """status = 'resolved', min(severity_rank(severity)) over (partition by run_id, cause, status),
        cause, status, severity_rank(severity), check_id, step nulls first, tres"""
    rows = db.rows(f"from findings where run_id is not null order by {order}")
    findings = _by_run([row | {"remedy": remedy_of(row["cause_id"], remedies.get(row["check_id"]))} for row in rows])
    corrections = _by_run(db.rows("from corrections order by tres"))
    releases = _by_run(db.rows(db.build_for("from job_releases order by release")))
    expected = _expected(db, request, jobs)
    runs = []
    for run in dict.fromkeys([*jobs, *steps]):
        job = jobs.get(run)
        held = _held(job, corrections[run]) if job else {}
        cells = _cells(job, steps[run], expected[run], findings[run], held)
        billing = billing_in_words(job, held, snapshots) if job else None
        runs.append(Run(job, steps[run], cells, findings[run], corrections[run], releases[run], billing))
    return runs


def _held(job: Row, corrections: list[Row]) -> Counts:
    corrected = {canonical_tres_name(row["tres"]): row["corrected_count"] for row in corrections if row["tres"]}
    return {**canonical_counts(job["alloc_tres"] or {}), **corrected}


def like_steps(run: Run) -> list[list[str]]:
    """The steps in order. Numbered ones in a row that have the same counts, and no finding, are one group."""
    flagged = {cell.record for cell in run.cells if cell.differs} | {finding["step"] for finding in run.findings}

    def kind(step: Row) -> object:
        return step["alloc_tres_text"] if step["step"].isdigit() and step["step"] not in flagged else [step["step"]]

    return [[step["step"] for step in group] for _, group in groupby(run.steps, kind)]


def _by_run(rows: list[Row]) -> defaultdict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["run_id"]].append(row)
    return grouped


def _expected(db: Database, request: Request, jobs: dict[str, Row]) -> defaultdict[str, dict[tuple[str, str], int]]:
    """By run, record and TRES: what the command line bears out, and over that what the site expects."""
    expected: defaultdict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for run, job in jobs.items():
        line = read_submit_line(job["submit_line"] or "", job["job_name"])
        if line and len(line.components) == 1 and job["nodes"] and job["alloc_tres"]:
            asked = gres_asked(line.components[0], job["nodes"], None)
            # A whole node or an update rightly gives another count. Where that is wrong, a finding says so.
            expected[run] = {(JOB, tres): n for tres, n in canonical_counts(job["alloc_tres"]).items() & asked.items()}
    path = request.inputs.expect
    for each in (*request.config.expect, *(read_expectations(path) if path else ())):
        for run in db.column(f"select run_id from jobs where {each.sql()}"):
            for side, step, count in each.counts():
                expected[run][REQUESTED if side == "requested" else step or JOB, each.tres_name or ""] = count
    return expected


def _cells(
    job: Row | None, steps: list[Row], expected: dict[tuple[str, str], int], findings: list[Row], held: Counts
) -> list[Cell]:
    counts = {REQUESTED: job["req_tres"] or {}, JOB: job["alloc_tres"] or {}} if job else {}
    counts |= {step["step"]: step["alloc_tres"] or {} for step in steps}
    counts = {record: canonical_counts(own) for record, own in counts.items()}
    expected, differing = dict(expected), set()
    for finding in reversed(findings):  # The most severe comes last, and overwrites the others.
        tres, actual = canonical_tres_name(finding["tres"] or ""), finding["actual"] or ""
        if finding["status"] == "resolved" or not tres:
            continue
        # A check may blame the job on the evidence of a step, so the cell is the one that has the value complained of.
        is_request = (finding["rule"] or "").endswith(("requested", "ReqTRES"))
        records = [REQUESTED] if is_request else [name for name in (finding["step"], JOB) if name in counts]
        for record in [name for name in records if str(counts.get(name, {}).get(tres, 0)) == actual][:1]:
            differing.add((record, tres))
            if (finding["expected"] or "").isdigit():
                expected[record, tres] = int(finding["expected"])
    recorded = ((record, tres) for record, own in counts.items() for tres in own)
    places = dict.fromkeys([*recorded, *differing, *expected, *((JOB, tres) for tres in held)])
    return [
        Cell(
            record,
            tres,
            counts[record].get(tres),
            expected.get((record, tres)),
            (record, tres) in differing,
            held.get(tres) if record == JOB else None,
        )
        for record, tres in places
        if record in counts
    ]
