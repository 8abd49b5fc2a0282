"""Compares sacct with slurmdbd's tables, and the jobs in those with Slurm's rollups."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import pyarrow as pa

from tresaudit import schema
from tresaudit.errors import TresauditError
from tresaudit.loading.listings import database_login, has_database, read_database, read_files, read_sacct
from tresaudit.loading.load import load, records_sql
from tresaudit.loading.request import Request
from tresaudit.slurm.releases import is_before
from tresaudit.sources.listing import Listing
from tresaudit.sources.slurmdbd.clusters import find_clusters
from tresaudit.sources.slurmdbd.rollups import SCHEMAS, read_rollups
from tresaudit.sources.slurmdbd.server import connected
from tresaudit.workspace import Database, Supply

READINGS = Supply(
    {
        "sacct_records": "A job or step as sacct lists it.",
        "sacct_reading": "The one reading of sacct: when it was true, and what it may leave out.",
        "tables_before": "A job or step in slurmdbd's tables, as read before sacct was.",
        "tables_after": "A job or step in slurmdbd's tables, as read after sacct was, with an hour more on each side.",
        "reconciled_periods": "The period that is compared of a cluster.",
        "rollup_bounds": "A cluster: the period, and how far its rollups reach.",
        "rolled_hours": "An hour that slurmdbd has rolled up, and when it did.",
        "rollups": "Slurm's sum for an account and a TRES in an hour, a day or a month.",
        "suspensions": "A period in which a job was suspended.",
        "reservations": "An account's share in one TRES of a reservation.",
    }
)

_HOUR = timedelta(hours=1)
_WINDOW = pa.schema({"cluster": pa.string(), "first": schema.TIME, "last": schema.TIME})
_ORDER = """explained, comparison, reason, cluster, account, numeric_job_id(job_id), job_id,
    step nulls first, field, since"""


@dataclass(frozen=True)
class Reconciliation:
    db: Database
    summary: dict[str, Any]

    def differences(self) -> Iterator[dict[str, Any]]:
        return self.db.stream(f"select * replace (seconds::decimal(38) as seconds) from differences order by {_ORDER}")

    def totals(self) -> Iterator[dict[str, Any]]:
        return self.db.stream(
            """select cluster, account, tres, job_seconds::decimal(38) as job_seconds,
            rollup_seconds::decimal(38) as rollup_seconds from rollup_totals order by all"""
        )


@contextmanager
def reconciling(request: Request) -> Iterator[Reconciliation]:
    inputs, selection = request.inputs, request.selection(request.now)
    if not has_database(request):
        raise TresauditError("reconcile needs the database; give --db, --slurmdbd-conf or --db-option-file")
    if inputs.sacct and inputs.files:
        raise TresauditError("give --sacct or --from, not both")
    start, end = selection.window("", request.now)
    # Rollups are of whole hours, so the jobs of an hour more are needed on both sides.
    padded = replace(selection, start=start - _HOUR, end=end + _HOUR)
    with Database(request.limits) as db:
        db.run("macros/reconcile")
        db.run("reconcile/tables")
        listed: list[Listing] = []
        if inputs.sacct or inputs.files:
            _stage(db, "tables_before", request, [read_database(request, selection)])
            listed = read_files(request) if inputs.files else [read_sacct(request, selection)]
            listed_at = _stage(db, "sacct_records", request, listed)
        tables = read_database(request, padded)
        _stage(db, "tables_after", request, [tables])
        db.create_from_rows("reconciled_periods", _WINDOW, [(cluster, start, end) for cluster in tables.windows])
        if listed:
            _compare_records(db, listed, listed_at)
        _compare_rollups(db, request, list(tables.windows), start, end)
        compared = "(select count(*) from sacct_records where selected)" if listed else "null"
        (summary,) = db.rows(
            f"""select {compared} as records_compared,
            (select count(*) from rollup_hours where not_compared is null) as hours_compared,
            (select count(*) from rollup_hours where not_compared is not null) as hours_not_compared,
            count(*) filter (explained) as explained, count(*) filter (not explained) as unexplained from differences"""
        )
        if not summary["unexplained"] and not summary["records_compared"] and not summary["hours_compared"]:
            raise TresauditError(
                "nothing was compared: no hour of the period is rolled up and sacct gave no record; "
                "give an earlier -S, or --sacct"
            )
        period = {"clusters": sorted(tables.windows), "period_start": start, "period_end": end}
        yield Reconciliation(db, period | summary)


def _stage(db: Database, name: str, request: Request, listings: list[Listing]) -> datetime:
    """Makes one table of the listings' jobs and steps, each once. Returns when they were true."""
    with Database(request.limits) as own:
        loaded = load(own, request, listings=listings, ask_controller=False)
        if rejected := [(each.name, x) for each in listings for x in each.problems if x.rejected]:
            source, problem = rejected[0]
            raise TresauditError(f"{source}, line {problem.line}: {problem.reason}; reconcile needs every row")
        unnamed = "select count(*) from runs where cluster is null or submit_time is null"
        if name == "sacct_records" and own.value(unnamed):
            raise TresauditError("reconcile needs sacct's JobIDRaw, Submit and Cluster; add them to its --format")
        both = " union all by name ".join(
            records_sql(table, only_selected=False).replace("select ", "select selected, ", 1)
            for table in ("jobs", "steps")
        )
        db.create(name, own.reader(both, {}))
        return loaded.now


def _compare_records(db: Database, listed: list[Listing], listed_at: datetime) -> None:
    reading = {
        "listed_at": listed_at,
        "is_saved": not listed[0].traits.is_live,
        "hides_jobs": bool(listed[0].hidden),
        "omits_only_steps": is_before("22.05", listed[0].slurm_version),
    }
    db.create("sacct_reading", pa.Table.from_pylist([reading]))
    db.run("reconcile/settle_repeated_hour")
    _add_differences(db, "field_differences", "absent_records")


def _compare_rollups(db: Database, request: Request, clusters: list[str], start: datetime, end: datetime) -> None:
    for name, columns in SCHEMAS.items():
        db.create_empty(name, columns)
    with connected(database_login(request), request.timeout_s) as server:
        for cluster in find_clusters(server, clusters):
            for name, rows in read_rollups(server, cluster, int(start.timestamp()), int(end.timestamp())):
                if rows:
                    db.create_from_rows("page", SCHEMAS[name], [(cluster.name.lower(), *row) for row in rows])
                    db.execute(f"insert into {name} from page")
    db.execute(f"alter table rollup_bounds add column now bigint default {int(request.now.timestamp())}")
    _add_differences(db, "explained_gaps", "unexplained_gaps", "span_differences")
    db.build("rollup_totals")


def _add_differences(db: Database, *models: str) -> None:
    db.build(*models)
    for model in models:
        db.execute(f"insert into differences by name from {model}")
