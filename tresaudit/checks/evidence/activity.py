"""The periods for which every job was asked, and how many jobs the store's history leads one to expect in them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import pyarrow as pa

from tresaudit import schema
from tresaudit.loading.load import Loaded
from tresaudit.store import UNKNOWN_DAY, Manifest
from tresaudit.workspace import Database, Supply

PERIODS = Supply({"audited_periods": "A period of which every job of a cluster was asked for, with the usual number."})
_PERIOD = pa.schema({"cluster": pa.string(), "first": schema.TIME, "last": schema.TIME, "usual_jobs": pa.float64()})
AuditedPeriod = tuple[str | None, datetime, datetime, float | None]
_DAY = timedelta(days=1)
_DAYS_COMPARED = 28
_FEWEST_DAYS_COMPARED = 3
# An audit an hour after the last one still judges a day, since a quiet hour says nothing.
_SHORTEST_PERIOD = timedelta(hours=20)


def create(db: Database, periods: Sequence[AuditedPeriod]) -> None:
    db.create_from_rows("audited_periods", _PERIOD, periods)


def whole_periods(loaded: Loaded) -> list[AuditedPeriod]:
    manifest = loaded.store.manifest if loaded.store else Manifest()
    rows, deleted = [], {cluster for listing in loaded.listings for cluster in listing.deleted_clusters}
    for cluster, (start, end) in ({} if loaded.is_filtered else _windows(loaded, manifest)).items():
        retired_at = loaded.request.retired_at(cluster)
        read_until = None if loaded.selection.start else manifest.read_until.get(cluster)
        if cluster in deleted or (retired_at and retired_at <= max(start, read_until or start)):
            continue
        end = min(end, retired_at or end, loaded.now + timedelta(seconds=1))
        if read_until:
            start = max(start, min(read_until, end - _SHORTEST_PERIOD))
        per_day = _usual_jobs_per_day(manifest, cluster, start) if end - start >= _SHORTEST_PERIOD else None
        rows.append((cluster or None, start, end, per_day and per_day * ((end - start) / _DAY)))
    return rows


def _windows(loaded: Loaded, manifest: Manifest) -> dict[str, tuple[datetime, datetime]]:
    """A file stands for a whole period only if it has no job at all: then the store's clusters had an empty one."""
    if loaded.windows or loaded.rows_read:
        return loaded.windows
    start, end = loaded.selection.start, min(loaded.selection.end or loaded.now, loaded.now)
    return dict.fromkeys(manifest.latest, (start if start and start < end else end - _DAY, end))


def _usual_jobs_per_day(manifest: Manifest, cluster: str, before: datetime) -> float | None:
    """The lower quartile of the days before, so that weekends count as usual."""
    days = sorted(name for name, day in manifest.days.items() if name != UNKNOWN_DAY and cluster in day.jobs)
    days = [name for name in days if name < before.date().isoformat()][-_DAYS_COMPARED:]
    if len(days) < _FEWEST_DAYS_COMPARED:
        return None
    span = (datetime.fromisoformat(days[-1]) - datetime.fromisoformat(days[0])).days + 1
    counts = sorted([manifest.days[name].jobs[cluster] for name in days] + [0] * min(span - len(days), _DAYS_COMPARED))
    return counts[len(counts) // 4]
