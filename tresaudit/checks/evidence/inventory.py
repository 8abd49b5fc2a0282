"""The descriptions of clusters, as tables. Each snapshot's number is its place among the periods."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from tresaudit import schema
from tresaudit.bugs.catalogue import known_bugs
from tresaudit.bugs.given_release import described_release
from tresaudit.loading.descriptions import Described
from tresaudit.site.inventory import Inventory, Node
from tresaudit.site.periods import SnapshotPeriod
from tresaudit.site.snapshots import Snapshot
from tresaudit.slurm.releases import is_before
from tresaudit.workspace import Database, Supply

SNAPSHOTS = Supply(
    {
        "snapshot_rows": "A period in which one description of a cluster holds.",
        "weight_changes": "A partition whose billing changes after a period, with when it was last seen unchanged.",
    }
)
NODES = Supply(
    {
        "snapshot_nodes": "A described node. Nodes with equal hardware have one `kind`.",
        "kind_capacity": "What each node of a kind has of one TRES, and how much of it is `usable` by jobs.",
    },
    reads=("described_runs",),
)
WEIGHTS = Supply(
    {
        "billing_formulas": "A formula by which a partition may bill: `sum`, `MAX_TRES` or `MAX_TRES_GRES`.",
        "billing_weights": "A partition's weight for one TRES.",
    },
    reads=("snapshot_rows",),
)
SETTINGS = Supply(
    {
        "tracked_tres": "An entry of AccountingStorageTRES.",
        "snapshot_settings": "What a snapshot's slurm.conf allows that would otherwise be a fault.",
        "partition_settings": "A partition's own OverTimeLimit in seconds, and whether it gives only `whole_nodes`.",
    },
    reads=("described_runs",),
)
UNTRACKED = Supply(
    {
        "compared_clusters": "A cluster of which this audit was given the nodes and the config, with what it tracks.",
        "untracked_gres": "A GRES on a group of its nodes that AccountingStorageTRES lacks.",
    }
)
PROBLEMS = Supply({"description_problems": "A part of a description that could not be read."})

_SNAPSHOT = pa.schema(
    {
        "snapshot": "int32",
        "cluster": "string",
        "since": schema.TIME,
        "source": "string",
        "doubt": "string",
        "is_of_a_change": "bool",
        "has_partitions": "bool",
    }
)
_WEIGHT_CHANGE = pa.schema({"snapshot": "int32", "partition": "string", "changes_after": schema.TIME})
_NODE = pa.schema({"snapshot": "int32", "node": "string", "kind": "int32", "is_detailed": "bool"})
_CAPACITY = pa.schema({"kind": "int32", "tres": "string", "count": "int64", "usable": "int64"})
_FORMULA = pa.schema({"snapshot": "int32", "partition": "string", "formula": "string"})
_WEIGHT = pa.schema({"snapshot": "int32", "partition": "string", "tres": "string", "weight": "float64"})
_TRACKED = pa.schema({"snapshot": "int32", "tres": "string", "is_recorded": "bool"})
_SETTINGS = pa.schema(
    {"snapshot": "int32", "slurm_version": "string", "overtime_s": "int64"}
    | dict.fromkeys(("reserves_for_steps", "stores_steps", "may_undercount", "is_linear"), "bool")
)
_PARTITION = pa.schema({"snapshot": "int32", "partition": "string", "overtime_s": "int64", "whole_nodes": "bool"})
_COMPARED = pa.schema({"cluster": pa.string(), "tracked": pa.list_(pa.string()), "hides_nodes": pa.bool_()})
_UNTRACKED = pa.schema({"cluster": "string", "tres": "string", "nodes": "int64"})
_PROBLEM = pa.schema(dict.fromkeys(("cluster", "part", "reason"), "string"))


def create_snapshots(db: Database, periods: Sequence[SnapshotPeriod]) -> None:
    rows = [
        (number, p.cluster, p.since, p.source, p.doubt, len(p.snapshots) > 1, p.has_partitions)
        for number, p in enumerate(periods)
    ]
    db.create_from_rows("snapshot_rows", _SNAPSHOT, rows)
    changes = [(number, *change) for number, p in enumerate(periods) for change in p.weights_change_after.items()]
    db.create_from_rows("weight_changes", _WEIGHT_CHANGE, changes)


def create_nodes(db: Database, periods: Sequence[SnapshotPeriod]) -> None:
    kinds: dict[tuple[tuple[str, int, int], ...], int] = {}
    nodes = [
        (snapshot, name, kinds.setdefault(tuple(_capacity(node)), len(kinds)), node.cpus is not None)
        for snapshot, inventory in _in_use(db, periods).items()
        for name, node in inventory.nodes.items()
    ]
    db.create_from_rows("snapshot_nodes", _NODE, nodes)
    capacities = [(kind, *each) for counts, kind in kinds.items() for each in counts]
    db.create_from_rows("kind_capacity", _CAPACITY, capacities)


def create_weights(db: Database, periods: Sequence[SnapshotPeriod]) -> None:
    create_weights_of(db, [period.inventory_without_nodes for period in periods])


def create_weights_of(db: Database, inventories: Sequence[Inventory]) -> None:
    formulas, weights = [], []
    for snapshot, inventory in enumerate(inventories):
        for name, partition in inventory.partitions.items():
            formulas += [(snapshot, name, formula) for formula in inventory.billing_formulas]
            weights += [(snapshot, name, *weight) for weight in partition.weights_in_force.items()]
    db.create_from_rows("billing_formulas", _FORMULA, formulas)
    db.create_from_rows("billing_weights", _WEIGHT, weights)


def create_settings(db: Database, periods: Sequence[SnapshotPeriod]) -> None:
    tracked, settings, partitions = [], [], []
    for snapshot, inventory in _in_use(db, periods).items():
        version = inventory.config.get("SLURM_VERSION")
        # Before 21.08 a job has a typed entry only if it asked for the type.
        records_types = not is_before("21.08", version)
        tracked += [(snapshot, tres, records_types or ":" not in tres) for tres in inventory.tracked_tres or ()]
        stores_steps = "NOSTEPS" not in inventory.flags("AccountingStorageEnforce")
        allowed = inventory.overtime_s, inventory.reserves_for_steps, stores_steps
        settings.append((snapshot, version, *allowed, _may_undercount(inventory), inventory.is_linear))
        partitions += [(snapshot, name, p.overtime_s, p.whole_nodes) for name, p in inventory.partitions.items()]
    db.create_from_rows("tracked_tres", _TRACKED, tracked)
    db.create_from_rows("snapshot_settings", _SETTINGS, settings)
    db.create_from_rows("partition_settings", _PARTITION, partitions)


def create_untracked(db: Database, snapshots: Sequence[Snapshot]) -> None:
    clusters, rows = [], []
    for snapshot in snapshots:
        tracked = Inventory(config=snapshot.config).tracked_tres
        if tracked and snapshot.nodes:
            clusters.append((snapshot.cluster, sorted(tracked), snapshot.hides_nodes))
            for group in snapshot.nodes:
                unused = {tres.partition(":")[0] for tres in group.each.no_consume}
                untracked = [tres for tres in group.each.gres.keys() - tracked if tres.partition(":")[0] not in unused]
                rows += [(snapshot.cluster, tres, group.size) for tres in untracked]
    db.create_from_rows("compared_clusters", _COMPARED, clusters)
    db.create_from_rows("untracked_gres", _UNTRACKED, rows)


def create_problems(db: Database, described: Described) -> None:
    db.create_from_rows("description_problems", _PROBLEM, described.all_problems)


def _in_use(db: Database, periods: Sequence[SnapshotPeriod]) -> dict[int, Inventory]:
    """Spelling out the nodes of a large cluster takes time, so only the snapshots that judge a run are."""
    return {number: periods[number].inventory for number in db.column("select distinct snapshot from described_runs")}


def _may_undercount(inventory: Inventory) -> bool:
    release = described_release(inventory)
    return not release or known_bugs()["untyped-gres-undercount"].affects(release) != "no"


def _capacity(node: Node) -> Iterator[tuple[str, int, int]]:
    counts, kept = {"cpu": node.cpus, "mem": node.mem_mib, **node.gres}, {"cpu": node.specialized_cpus}
    return ((tres, count, count - kept.get(tres, 0)) for tres, count in counts.items() if count)
