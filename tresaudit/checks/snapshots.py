"""The descriptions that an audit has, from its inputs and from the store."""

from msgspec import DecodeError, structs

from tresaudit.errors import TresauditError
from tresaudit.loading.load import Loaded
from tresaudit.site.periods import NO_TIME, SnapshotPeriod, periods_of
from tresaudit.site.snapshots import Snapshot, read_snapshot, snapshot_of


def given_snapshots(loaded: Loaded) -> list[Snapshot]:
    inventories = (description.inventory for description in loaded.described.descriptions)
    return [snapshot_of(each) for each in inventories if each.nodes or each.partitions or each.config]


def stored_snapshots(loaded: Loaded) -> list[Snapshot]:
    if not loaded.store:
        return []
    try:
        return [read_snapshot(text) for text in loaded.store.snapshots()]
    except DecodeError as error:
        folder = loaded.store.path / "inventory"
        raise TresauditError(f"a file in {folder} is damaged ({error}); restore it, or remove it") from error


def snapshot_periods(loaded: Loaded) -> list[SnapshotPeriod]:
    """Those of every cluster that has runs. A period's number is its place in this list."""
    given = [structs.replace(each, seen=each.seen or (NO_TIME,)) for each in given_snapshots(loaded)]
    snapshots = [*stored_snapshots(loaded), *given]
    if not snapshots:
        return []
    # Records that name no cluster are taken for those of the one that is described.
    named = {each.cluster for each in given if each.cluster} or {each.cluster for each in snapshots if each.cluster}
    implied = named.pop() if len(named) == 1 else None
    periods = []
    for cluster in loaded.db.column("select distinct cluster from job_rows order by cluster"):
        name = cluster.lower() if cluster else implied
        periods += periods_of(cluster, [each for each in snapshots if each.cluster in (None, name)])
    return periods
