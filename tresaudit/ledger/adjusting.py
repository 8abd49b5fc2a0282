"""Lays the config's [[adjust]] over the audit's corrections. That happens on reading, so it needs no new audit."""

from collections.abc import Collection
from functools import cache

import pyarrow as pa

from tresaudit import schema
from tresaudit.common import resources
from tresaudit.common.text import identifier
from tresaudit.loading.descriptions import read_described
from tresaudit.loading.request import Request
from tresaudit.site.periods import SnapshotPeriod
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
    db.execute(
        f"""create or replace table adjusted_runs as {runs_with_adjustments(db, jobs, request, anonymize)};
        create or replace table audited_corrections as {corrections}"""
    )
    db.build("adjusted_corrections")
    columns = ", ".join(map(identifier, schema.CORRECTIONS.names))
    db.execute(f"create or replace table presented_corrections as select {columns} from adjusted_corrections")
    return "from presented_corrections"


def runs_with_adjustments(db: Database, jobs: str, request: Request, anonymize: bool) -> str:
    """A SELECT with a row for each of the jobs and each `adjustment` that selects it."""
    adjustments = request.config.adjust
    rows = [
        (n, a.entry, a.count, None if a.hours is None else round(a.hours * 3600), _WITHHELD if anonymize else a.reason)
        for n, a in enumerate(adjustments)
    ]
    db.create_from_rows("adjustments", _ADJUSTMENT, rows)
    numbers = (f"if({each.covers_sql(request.config_zone)}, {number}, null)" for number, each in enumerate(adjustments))
    selecting = f"list_filter([{', '.join(numbers)}], lambda number: number is not null)"
    return f"from (select *, unnest({selecting}) as adjustment from ({jobs})) join adjustments using (adjustment)"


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
