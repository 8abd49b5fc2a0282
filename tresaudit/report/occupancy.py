"""How full the cluster was and how long jobs waited, for the report and the metrics."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime

from tresaudit.common import resources
from tresaudit.report.content import Row, Scope
from tresaudit.workspace import Database

_MOST_QUEUES = 40
_WAITS_BY_PARTITION = """select coalesce(cluster, '') as cluster, coalesce("partition", '') as "partition",
    quantile_cont(wait_s, 0.5) as median, quantile_cont(wait_s, 0.95) as p95 from run_waits group by all"""


def read_section(db: Database, scope: Scope) -> Row:
    # A young store or cluster has no jobs from the first of the 30 days, which were not idle.
    db.execute("set variable start_is_only_a_limit = $is_recent", is_recent=scope.is_recent)
    occupancy = _occupancy(db)
    waits = db.rows(db.build_for(resources.sql("named/waits")))
    busiest = sorted(sorted(range(len(waits)), key=lambda row: -waits[row]["runs"])[:_MOST_QUEUES])
    return {"occupancy": occupancy, "waits": [waits[row] for row in busiest], "queue_count": len(waits)}


def read_window(db: Database, cluster: str, window: tuple[datetime, datetime] | None) -> tuple[list[Row], list[Row]]:
    """One cluster's occupancy, and its waits by partition, by default as a query has them. An empty name is none."""
    with _period(db, *window) if window else nullcontext():
        occupancy, waits = _occupancy(db), db.rows(db.build_for(_WAITS_BY_PARTITION))
    occupancy = [row for row in occupancy if (row["cluster"] or "") == cluster]
    return occupancy, [row for row in waits if row["cluster"] == cluster]


def knows_capacity(db: Database) -> bool:
    """Most audits of a file have neither events nor a description."""
    return bool(db.value(db.build_for("select exists (from events) or exists (from described_capacity)")))


def _occupancy(db: Database) -> list[Row]:
    """Of the TRES whose capacity is known."""
    if not knows_capacity(db):
        return []
    return [row for row in db.rows(db.build_for(resources.sql("named/occupancy"))) if row["capacity_hours"]]


@contextmanager
def _period(db: Database, start: datetime, end: datetime) -> Iterator[None]:
    def set_to(*bounds: datetime | None) -> None:
        for edge, bound in zip(("start", "end"), bounds, strict=True):
            db.execute(f"set variable period_{edge} = $bound::timestamptz", bound=bound and bound.isoformat())

    before = db.period()
    set_to(start, end)
    try:
        yield
    finally:
        set_to(*before)
