"""The clusters' descriptions, for the commands that read them beside the records."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import structs

from tresaudit.checks.snapshots import stored_snapshots
from tresaudit.common.programs import Unavailable
from tresaudit.loading.request import Request
from tresaudit.site.periods import NO_TIME, SnapshotPeriod, periods_of
from tresaudit.site.scontrol import ask_live, read_saved
from tresaudit.site.snapshots import Snapshot, snapshot_of
from tresaudit.store import Store


def read_descriptions(request: Request, store: Path | None, is_live: bool) -> list[Snapshot]:
    """Those of --scontrol; else the store's; else, for a live source, the controller's if it answers."""
    if request.inputs.scontrol:
        return [snapshot_of(read_saved(request.inputs.scontrol, request.zone, request.inputs.time_format).inventory)]
    if store:
        return stored_snapshots(Store(store))
    live = ask_live(timeout_s=request.timeout_s) if is_live else None
    return [] if live is None or isinstance(live, Unavailable) else [snapshot_of(live.inventory)]


def described_at(
    snapshots: Sequence[Snapshot], cluster: str | None, time: datetime | None = None
) -> SnapshotPeriod | None:
    """By default the latest. None if the cluster is not described, or could be any of several."""
    own = [each for each in snapshots if not (cluster and each.cluster) or each.cluster == cluster.lower()]
    if len({each.cluster for each in own} - {None}) > 1:
        return None
    periods = periods_of(cluster, [structs.replace(each, seen=each.seen or (NO_TIME,)) for each in own])
    begun = (period for period in periods if period.since <= (time or NO_TIME))
    return max(begun, key=lambda period: period.since, default=None)
