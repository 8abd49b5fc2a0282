"""One job: its runs, with the counts of job and steps side by side, and its findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from tresaudit.billing.workings import Charges, charges_of_runs
from tresaudit.checks.catalogue import load_catalogue
from tresaudit.common.text import literal
from tresaudit.errors import TresauditError
from tresaudit.ledger.diagnoses import remedy_of
from tresaudit.loading.request import Request
from tresaudit.site.config import CheckSettings
from tresaudit.site.expectations import Expectation
from tresaudit.site.snapshots import Snapshot
from tresaudit.slurm.request import gres_asked, read_submit_line
from tresaudit.slurm.tres import canonical_counts, canonical_tres_name
from tresaudit.tasks.billing_count import billing_in_words
from tresaudit.workspace import Database

Row = dict[str, Any]
Counts = dict[str, int | None]
REQUESTED, JOB = "requested", "job"
_RUNS_READ_AT_ONCE = 5000
_RUN_ORDER = "is_orphan, cluster, submit_time, job_id_raw, run_id"
_STEP_ORDER = (
    """list_position(['batch', 'interactive', 'extern'], step), try_cast(split_part(step, '+', 1) as bigint), step"""
)
_FINDING_ORDER = """status = 'resolved', min(severity_rank(severity)) over (partition by run_id, cause, status),
    cause, status, severity_rank(severity), check_id, step nulls first, tres"""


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


class Place(NamedTuple):
    """Run `number` of a job that has `runs`."""

    number: int
    runs: int


class JobRuns:
    """The runs that the request has selected. An array can have very many, so they are read only as needed."""

    def __init__(
        self,
        db: Database,
        request: Request,
        snapshots: Sequence[Snapshot] = (),
        store: Path | None = None,
        with_charges: bool = False,
    ) -> None:
        self._db, self._request, self._snapshots = db, request, snapshots
        self._store, self._with_charges = store, with_charges
        self.count: int = db.value(db.build_for("select count(*) from selected_runs"))
        if not self.count:
            given = request.inputs.jobs
            raise TresauditError(f"there is no job {given} in these records; check the id, -M and the period")
        if request.config.checks != CheckSettings():
            load_catalogue(request.config.checks)  # A fault in the site's settings must show before any output.
        self._expectations = request.read_expectations()
        if store and self.count <= _RUNS_READ_AT_ONCE:
            db.together(lambda: self._copy("jobs"), lambda: self._copy("steps"))

    def _copy(self, table: str, condition: str = "true") -> None:
        """Each view that is read would go through the day's files, or the whole array, again."""
        self._db.execute(f"create table shown_{table} as from {table} where {condition}")
        self._db.create_view(table, f"from shown_{table}")

    def __iter__(self) -> Iterator[Run]:
        run_ids = self._db.table(f"select run_id from selected_runs order by {_RUN_ORDER}")["run_id"]
        for first in range(0, self.count, _RUNS_READ_AT_ONCE):
            yield from self._read(run_ids.slice(first, _RUNS_READ_AT_ONCE).to_pylist())

    def foremost(self, most: int) -> list[tuple[Run, Place]]:
        """In order. Runs that have findings are taken first. The other jobs can no longer be read afterwards."""
        if self.count == 1:
            return [(run, Place(1, 1)) for run in self]
        self._db.build("with_earlier_jobs")
        rows = self._db.rows(
            f"""with taken as (
                from selected_runs order by run_id in (select run_id from findings) is not true, {_RUN_ORDER}
                limit {most}
            ), of_their_ids as (
                from selected_runs where is_orphan or job_id in (select job_id from taken)
            ), placed as (
                select *, row_number() over (of_job order by {_RUN_ORDER}) as number, count(*) over of_job as runs
                from with_earlier_jobs('of_their_ids') window of_job as (partition by cluster, job_id, earlier_jobs)
            )
            select run_id, job_id, number, runs from placed semi join taken using (run_id) order by {_RUN_ORDER}"""
        )
        run_ids = [row["run_id"] for row in rows]
        if self.count > _RUNS_READ_AT_ONCE:
            self._forget_all_but(run_ids, [row["job_id"] for row in rows if row["job_id"]])
        runs = self._read(run_ids)
        return [(run, Place(row["number"], row["runs"])) for run, row in zip(runs, rows, strict=True)]

    def _forget_all_but(self, run_ids: list[str], job_ids: list[str]) -> None:
        """A resized run needs its job's other runs."""
        for table, column, kept in ("jobs", "job_id", job_ids), ("steps", "run_id", run_ids):
            self._copy(table, f"{column} in ({', '.join(map(literal, ['', *kept]))})")

    def _read(self, run_ids: list[str]) -> Iterator[Run]:
        db, wanted = self._db, f"run_id in ({', '.join(map(literal, run_ids))})"

        def by_run(relation: str, order: str) -> defaultdict[str, list[Row]]:
            return _by_run(db.rows(db.build_for(f"from {relation} where {wanted} order by {order}")))

        def only_row(relation: str) -> dict[str, Row]:
            return {row["run_id"]: row for row in db.rows(db.build_for(f"from {relation} where {wanted}"))}

        # Most of this is planning, which takes one core for each statement. `efficiency` would wait for the models
        # that the charges build, so it goes last.
        charges, jobs, steps, findings, corrections, releases, used = db.together(
            lambda: charges_of_runs(db, self._request, self._store, wanted) if self._with_charges else {},
            lambda: only_row("jobs"),
            lambda: by_run("steps", _STEP_ORDER),
            lambda: by_run("findings", _FINDING_ORDER),
            lambda: by_run("corrections", "tres"),
            lambda: by_run("job_releases", "release"),
            lambda: only_row("efficiency"),
        )
        expected = _expected(db, self._expectations, jobs, wanted)
        for run in run_ids:
            job, own = jobs.get(run), [self._with_remedy(finding) for finding in findings[run]]
            held = _held(job, corrections[run]) if job else {}
            yield Run(
                job,
                steps[run],
                _cells(job, steps[run], expected[run], own, held),
                own,
                corrections[run],
                releases[run],
                billing_in_words(job, held, self._snapshots) if job else None,
                charges.get(run),
                used.get(run),
            )

    @cached_property
    def _remedies(self) -> dict[str, str]:
        return {check.id: check.manual.remedy for check in load_catalogue(self._request.config.checks).values()}

    def _with_remedy(self, finding: Row) -> Row:
        return finding | {"remedy": remedy_of(finding["cause_id"], self._remedies.get(finding["check_id"]))}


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


def _expected(
    db: Database, expectations: Sequence[Expectation], jobs: dict[str, Row], wanted: str
) -> defaultdict[str, dict[tuple[str, str], int]]:
    """By run, record and TRES: what the command line bears out, and over that what the site expects."""
    expected: defaultdict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for run, job in jobs.items():
        line = read_submit_line(job["submit_line"] or "", job["job_name"])
        if line and len(line.components) == 1 and job["nodes"] and job["alloc_tres"]:
            asked = gres_asked(line.components[0], job["nodes"], None)
            # A whole node or an update rightly gives another count. Where that is wrong, a finding says so.
            expected[run] = {(JOB, tres): n for tres, n in canonical_counts(job["alloc_tres"]).items() & asked.items()}
    for each in expectations:
        for run in db.column(f"select run_id from jobs where {wanted} and ({each.sql()})"):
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
