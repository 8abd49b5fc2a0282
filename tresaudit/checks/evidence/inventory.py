"""The description that judges each run, as tables. queries/evidence/inventory.sql has what is derived from them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa

from tresaudit import schema
from tresaudit.checks.needs import Need
from tresaudit.checks.snapshots import given_snapshots, snapshot_periods, stored_snapshots
from tresaudit.loading.load import Loaded
from tresaudit.site.inventory import Inventory, Node
from tresaudit.site.periods import NO_TIME, changed_by
from tresaudit.site.snapshots import Snapshot
from tresaudit.store import Transaction
from tresaudit.workspace import Database

NEEDS = {
    "nodes": Need(
        "run in (select run from placed_runs)",
        "no job's nodes are described; give --hostfile, or --scontrol the output of `scontrol show node`",
    ),
    "scontrol nodes": Need(
        "run in (select run from placed_runs where is_detailed)",
        "no job's nodes are described in full; give --scontrol the output of `scontrol show node`",
    ),
    "tracked TRES": Need(
        "run in (select run from described_runs where snapshot in (select snapshot from tracked_tres))",
        "AccountingStorageTRES is not known; give --scontrol the output of `scontrol show config`",
    ),
    "billing weights": Need(
        "run in (select run from weighted_runs)",
        "no billed job's partition is described; give --scontrol the output of `scontrol show partition`",
    ),
    "nodes and config": Need(
        "exists (from compared_clusters)",
        "give --scontrol the output of `scontrol show node` and `scontrol show config`",
        of_jobs=False,
    ),
}

_SNAPSHOT = pa.schema(
    {
        "snapshot": "int32",
        "cluster": "string",
        "since": schema.TIME,
        "source": "string",
        "doubt": "string",
        "changes_after": schema.TIME,
    }
)
_NODE = pa.schema({"snapshot": "int32", "node": "string", "kind": "int32", "is_detailed": "bool"})
_CAPACITY = pa.schema({"kind": "int32", "tres": "string", "count": "int64"})
_TRACKED = pa.schema({"snapshot": "int32", "tres": "string", "is_recorded": "bool"})
_FORMULA = pa.schema({"snapshot": "int32", "partition": "string", "formulas": pa.list_(pa.string())})
_WEIGHT = pa.schema({"snapshot": "int32", "partition": "string", "tres": "string", "weight": "float64"})
_UNTRACKED = pa.schema({"cluster": "string", "tres": "string", "nodes": "int64"})
_FLAGS = ("MAX_TRES", "MAX_TRES_GRES")


def load(loaded: Loaded) -> None:
    db, periods = loaded.db, snapshot_periods(loaded)
    rows = [(number, e.cluster, e.since, e.source, e.doubt, e.changes_after) for number, e in enumerate(periods)]
    db.create_from_rows("snapshot_rows", _SNAPSHOT, rows)
    db.run("evidence/snapshots", no_time=NO_TIME, is_described=bool(periods))
    used = {number: periods[number].inventory for number in db.column("select distinct snapshot from described_runs")}
    _create_nodes(db, used)
    _create_billing(db, used)
    tracked = [
        (period, tres, _records(each, tres)) for period, each in used.items() for tres in each.tracked_tres or ()
    ]
    db.create_from_rows("tracked_tres", _TRACKED, tracked)
    _create_untracked(db, given_snapshots(loaded))
    db.run("evidence/inventory")


def keep(loaded: Loaded, transaction: Transaction) -> None:
    """An undated description is not kept: nothing says when it was true."""
    if dated := [snapshot for snapshot in given_snapshots(loaded) if snapshot.seen]:
        stored = stored_snapshots(loaded)
        for snapshot in (changed for sighted in dated for changed in changed_by(stored, sighted)):
            transaction.put_file(Path(f"inventory/{snapshot.name}.json"), snapshot.to_json())


def _create_nodes(db: Database, inventories: Mapping[int, Inventory]) -> None:
    kinds: dict[tuple[tuple[str, int], ...], int] = {}
    nodes = [
        (period, name, kinds.setdefault(tuple(_capacity(node)), len(kinds)), node.cpus is not None)
        for period, inventory in inventories.items()
        for name, node in inventory.nodes.items()
    ]
    db.create_from_rows("snapshot_nodes", _NODE, nodes)
    db.create_from_rows(
        "kind_capacity", _CAPACITY, [(kind, *each) for counts, kind in kinds.items() for each in counts]
    )


def _capacity(node: Node) -> Iterator[tuple[str, int]]:
    counts = {"cpu": node.cpus, "mem": node.mem_mib, **node.gres}
    return ((tres, count) for tres, count in counts.items() if count)


def _create_billing(db: Database, inventories: Mapping[int, Inventory]) -> None:
    formulas, weights = [], []
    for period, inventory in inventories.items():
        flagged = [flag for flag in _FLAGS if flag in inventory.flags("PriorityFlags")]
        possible = flagged or ["sum"] if "PriorityFlags" in inventory.config else ["sum", *_FLAGS]
        for name, partition in inventory.partitions.items():
            formulas.append((period, name, possible))
            weights += [(period, name, *weight) for weight in (partition.billing_weights or {"cpu": 1.0}).items()]
    db.create_from_rows("billing_formulas", _FORMULA, formulas)
    db.create_from_rows("billing_weights", _WEIGHT, weights)


def _records(inventory: Inventory, tres: str) -> bool:
    """Before 21.08 a job has a typed entry only if it asked for the type."""
    return ":" not in tres or inventory.config.get("SLURM_VERSION", "21") >= "21"


def _create_untracked(db: Database, snapshots: list[Snapshot]) -> None:
    clusters, rows = [], []
    for snapshot in snapshots:
        tracked = Inventory(config=snapshot.config).tracked_tres
        if tracked and snapshot.nodes:
            clusters.append((snapshot.cluster,))
            for group in snapshot.nodes:
                unused = {tres.partition(":")[0] for tres in group.each.no_consume}
                untracked = [tres for tres in group.each.gres.keys() - tracked if tres.partition(":")[0] not in unused]
                rows += [(snapshot.cluster, tres, group.size) for tres in untracked]
    db.create_from_rows("compared_clusters", pa.schema({"cluster": "string"}), clusters)
    db.create_from_rows("untracked_gres", _UNTRACKED, rows)
