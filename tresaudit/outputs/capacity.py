"""What occupancy needs of a whole cluster, whatever is selected: the times of its runs, and its descriptions."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

import pyarrow as pa

from tresaudit import schema
from tresaudit.loading.conditions import filters_sql
from tresaudit.schema.declaring import TRES
from tresaudit.slurm.hostlist import expand_hosts
from tresaudit.sources.selection import Selection
from tresaudit.store import Store
from tresaudit.workspace import Database, Supply

if TYPE_CHECKING:
    from tresaudit.loading.descriptions import Described
    from tresaudit.site.periods import SnapshotPeriod
    from tresaudit.site.snapshots import Snapshot

DESCRIBED_CAPACITY = Supply(
    {"described_capacity": "What all described nodes of a cluster had for a period."}, reads=("cluster_runs",)
)
CLUSTER_RUNS = Supply(
    {"cluster_runs": "The times and nodes of a run in the period and clusters, with `has_gpus` and `is_selected`."}
)
_NODE_LISTS = """select distinct node_list from cluster_runs
    where cluster is not distinct from $cluster and node_list is not null and (has_gpus or $is_of_all_nodes)
        and start_time >= $since and start_time < $until"""
# Elapsed stands in for a missing column.
_START = "coalesce(start_time, if(elapsed_s between 1 and epoch(end_time), end_time - to_seconds(elapsed_s), null))"
_CAPACITY = pa.schema({"cluster": pa.string(), "from_time": schema.TIME, "until_time": schema.TIME, "tres": TRES})


def offer_cluster_runs(db: Database, runs: str, is_selected: str, has_gpus: str, clusters: tuple[str, ...]) -> None:
    """`runs` is a SELECT. Without `clusters`, all are wanted."""
    times = f"""select cluster, {_START} as start_time, end_time, elapsed_s, suspended_s, source, observed_at,
        node_list, {has_gpus} as has_gpus, {is_selected} as is_selected
        from ({runs}) where {filters_sql(Selection(clusters=clusters))}"""
    db.models.register(CLUSTER_RUNS, lambda: db.create_view("cluster_runs", times))


def offer_capacity(db: Database, store: Store | None, described: Callable[[], "Described"]) -> None:
    def create() -> None:
        from tresaudit.checks.snapshots import snapshot_periods

        periods, rows = snapshot_periods(db, described(), store, "cluster_runs"), []
        has_several_clusters = len({period.cluster for period in periods}) > 1
        for cluster, group in groupby(periods, lambda period: period.cluster):
            # A description holds until the next is seen. One that names no cluster could be of any.
            for period, following in pairwise(group):
                snapshot = period.snapshots[0]
                totals = _totals(snapshot) if snapshot.cluster or not has_several_clusters else {}
                if totals and not _lacks_nodes_in_use(db, period, following.since):
                    rows.append((cluster, period.since, following.since, totals))
        db.create_from_rows("described_capacity", _CAPACITY, rows)

    db.models.register(DESCRIBED_CAPACITY, create)


def _lacks_nodes_in_use(db: Database, period: "SnapshotPeriod", until: datetime) -> bool:
    """Without partitions, only the runs can show that a description is of a part of the cluster."""
    if period.has_partitions:
        return False
    described = {name for side in period.sides for name in side.nodes}
    lists = db.column(
        _NODE_LISTS,
        cluster=period.cluster,
        is_of_all_nodes=not _is_of_gpus_alone(period.snapshots[0]),
        since=period.since,
        until=until,
    )
    return not all(described.issuperset(expand_hosts(text)) for text in lists)


def _is_of_gpus_alone(snapshot: "Snapshot") -> bool:
    """As a hostfile is."""
    return not all(group.each.cpus for group in snapshot.nodes)


def _totals(snapshot: "Snapshot") -> dict[str, int]:
    totals: Counter[str] = Counter()
    if snapshot.hides_nodes:
        return {}
    for group in snapshot.nodes:
        size = group.size
        counts = {"cpu": group.each.usable_cpus or 0, **group.each.gres}
        totals.update({tres: count * size for tres, count in counts.items()})
    return {"gres/gpu": totals["gres/gpu"]} if _is_of_gpus_alone(snapshot) else dict(totals)
