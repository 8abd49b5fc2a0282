"""Lays the config's [[adjust]] over the audit's corrections. That happens on reading, so it needs no new audit."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from functools import cache

import pyarrow as pa

from tresaudit import schema
from tresaudit.common import resources
from tresaudit.common.text import identifier
from tresaudit.loading.descriptions import read_described
from tresaudit.loading.request import Request
from tresaudit.site.adjustments import Adjustment
from tresaudit.site.periods import SnapshotPeriod
from tresaudit.slurm.job_id import job_number
from tresaudit.store import Store
from tresaudit.workspace import Database, Supply

ADJUSTED = Supply(
    {
        "adjusted_runs": "A run that an `[[adjust]]` selects, with what that says.",
        "audited_corrections": "A row of `corrections` before any `[[adjust]]`.",
    }
)
_ADJUSTMENT = pa.schema(
    {"adjustment": "int32", "tres": "string", "count": "int64", "seconds": "int64", "reason": "string"}
)
_WITHHELD = "Adjusted by the site."


def with_adjustments(db: Database, jobs: str, corrections: str, request: Request, anonymize: bool) -> str:
    """`jobs` and `corrections` are SELECTs with the real names in them, and so is the result."""
    adjustments = request.config.adjust
    rows = [
        (n, a.entry, a.count, None if a.hours is None else round(a.hours * 3600), _WITHHELD if anonymize else a.reason)
        for n, a in enumerate(adjustments)
    ]
    db.create_from_rows("adjustments", _ADJUSTMENT, rows)
    db.execute(
        f"""create or replace table adjusted_runs as
        with selected as (select *, unnest({_selecting(adjustments, request)}) as adjustment from ({jobs}))
        from selected join adjustments using (adjustment);
        create or replace table audited_corrections as {corrections}"""
    )
    db.build("adjusted_corrections")
    columns = ", ".join(map(identifier, schema.CORRECTIONS.names))
    db.execute(f"create or replace table presented_corrections as select {columns} from adjusted_corrections")
    return "from presented_corrections"


def stored_corrections(db: Database, store: Store, days: Collection[str]) -> str:
    """A SELECT of the corrections of the runs that were submitted on these days."""
    corrections = f"from {store.scan(db, 'corrections', days)}"
    if not (old := {*days} & {*store.days("findings", lambda file: file.undiagnosed_findings != 0)}):
        return corrections
    findings = f"with findings_to_weigh as not materialized (from {store.scan(db, 'findings', old)})"
    return f"{corrections} union all by name ({findings} from ({resources.sql('ledger/undiagnosed')}))"


def register_weights(db: Database, request: Request, store: Store) -> None:
    """For a database that no audit has given the descriptions."""
    from tresaudit.checks.evidence import inventory  # A query without adjustments needs nothing of the checks.
    from tresaudit.checks.snapshots import snapshot_periods

    @cache
    def periods() -> list[SnapshotPeriod]:
        return snapshot_periods(db, read_described(request), store, "adjusted_runs")

    db.models.register(inventory.SNAPSHOTS, lambda: inventory.create_snapshots(db, periods()))
    db.models.register(inventory.WEIGHTS, lambda: inventory.create_weights(db, periods()))


def warn_of_doubtful_adjustments(db: Database, every_job: str, request: Request) -> None:
    for doubt in doubtful_adjustments(db, every_job, request):
        warnings.warn(doubt, stacklevel=1)


def doubtful_adjustments(db: Database, every_job: str, request: Request) -> Iterator[str]:
    """A sentence for each that selects no run, or probably more runs than it was written for."""
    adjustments = request.config.adjust
    selected = f"select *, unnest({_selecting(adjustments, request)}) as adjustment from ({every_job})"
    db.build("with_earlier_jobs")
    uses = db.rows(f"with selected as ({selected}) from ({resources.sql('ledger/adjustment_uses')})")
    by_number = {use["adjustment"]: use for use in uses}
    for number, adjustment in enumerate(adjustments):
        which = f"[[adjust]] number {number + 1}, for {adjustment.title},"
        if not (use := by_number.get(number)):
            yield f"{which} matches no job."
        elif use["has_namesakes"] and adjustment.is_by_id:
            yield f"{which} changes several jobs that have the same id; add `cluster`, `before` or `run`."
        elif use["has_several_runs"] and adjustment.hours is not None:
            yield f"{which} gives its hours to each run of a job; name one with `run`."


def stored_jobs_named(db: Database, store: Store, adjustments: Sequence[Adjustment]) -> str:
    """A SELECT of the stored runs, of no more days than can hold one that is adjusted."""
    jobs = [job for adjustment in adjustments for job in adjustment.globs().get("job", ("*",))]
    numbers = list(map(job_number, jobs))
    days = store.days_with_jobs(list(map(int, numbers))) if all(map(str.isdecimal, numbers)) else None
    return f"from {store.scan(db, 'jobs', days)}"


def _selecting(adjustments: Sequence[Adjustment], request: Request) -> str:
    """SQL for the list of the adjustments that select a row of jobs."""
    numbers = (f"if({each.covers_sql(request.config_zone)}, {number}, null)" for number, each in enumerate(adjustments))
    return f"list_filter([{', '.join(numbers)}], lambda number: number is not null)"
