"""The descriptions that an audit has, from its inputs and from the store."""

from pathlib import Path

from msgspec import DecodeError, structs

from tresaudit.errors import TresauditError
from tresaudit.loading.descriptions import Described
from tresaudit.site.periods import NO_TIME, SnapshotPeriod, changed_by, periods_of
from tresaudit.site.snapshots import Snapshot, read_snapshot, snapshot_of
from tresaudit.store import Store, Transaction
from tresaudit.workspace import Database


def given_snapshots(described: Described) -> list[Snapshot]:
    inventories = (description.inventory for description in described.descriptions)
    return [snapshot_of(each) for each in inventories if each.nodes or each.partitions or each.config]


def stored_snapshots(store: Store | None) -> list[Snapshot]:
    if not store:
        return []
    try:
        return [read_snapshot(text) for text in store.snapshots()]
    except DecodeError as error:
        folder = store.path / "inventory"
        raise TresauditError(f"a file in {folder} is damaged ({error}); restore it, or remove it") from error


def snapshot_periods(
    db: Database, described: Described, store: Store | None, runs: str = "jobs"
) -> list[SnapshotPeriod]:
    """Those of every cluster that has rows in `runs`, which is SQL to put after FROM."""
    given = [structs.replace(each, seen=each.seen or (NO_TIME,)) for each in given_snapshots(described)]
    snapshots = [*stored_snapshots(store), *given]
    if not snapshots:
        return []
    # Records that name no cluster are taken for those of the one that is described.
    named = {each.cluster for each in given if each.cluster} or {each.cluster for each in snapshots if each.cluster}
    implied = named.pop() if len(named) == 1 else None
    periods = []
    for cluster in db.column(f"select distinct cluster from {runs} order by cluster"):
        name = cluster.lower() if cluster else implied
        periods += periods_of(cluster, [each for each in snapshots if each.cluster in (None, name)])
    return periods


def keep_snapshots(described: Described, transaction: Transaction) -> None:
    """An undated description is not kept: nothing says when it was true."""
    if dated := [snapshot for snapshot in given_snapshots(described) if snapshot.seen]:
        stored = stored_snapshots(transaction.store)
        for snapshot in (changed for sighted in dated for changed in changed_by(stored, sighted)):
            transaction.put_file(Path(f"inventory/{snapshot.name}.json"), snapshot.to_json())
