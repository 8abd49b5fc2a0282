"""The rows of `events` that stand for a period whose events were not read, and whose down time is therefore unknown."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from tresaudit.common.periods import Period, joined, outside
from tresaudit.sources.sacctmgr.kind import ListedAt, Row, Windows, earliest_start

UNREAD = "unread"
_EPOCH, _NEVER = datetime.fromtimestamp(0, UTC), datetime.max.replace(tzinfo=UTC)


def unread_events(cluster: str | None, until: datetime, since: datetime = _EPOCH) -> Row:
    """A live read gives one for each cluster: up to the start of its period, or as far as PurgeEventAfter has come."""
    return {"cluster": cluster, "node": None, "kind": UNREAD, "start_time": since, "end_time": until, "tres": {}}


def unread_of_live_listing(rows: Sequence[Row], windows: Windows, may_be_purged: datetime | None) -> Iterator[Row]:
    """sacctmgr lists the events of every cluster, from the earliest start of the windows."""
    start = earliest_start(windows)
    for cluster in _clusters(rows):
        # An earlier event shows that the purge has not come so far, or that an archive was loaded.
        ends = [row["end_time"] for row in _of_cluster(rows, cluster) if row["end_time"]]
        yield unread_events(cluster, max(start, min([may_be_purged or start, *ends])))


def still_unread(stored: Sequence[Row], read: Sequence[Row], read_at: datetime, listed_at: ListedAt) -> Iterator[Row]:
    """What neither the store nor this listing has. A purge takes nothing from a store that read its events in time."""
    listed = _clusters(read)
    yield from (row for row in stored if row["kind"] == UNREAD and row["cluster"] not in listed)
    for cluster in listed:
        old, new = _of_cluster(stored, cluster), _of_cluster(read, cluster)
        last_listed = max(listed_at.get(cluster or "", ()), default=_EPOCH)
        if any(row["kind"] == UNREAD for row in new):
            periods = _periods_read(new, _NEVER)
        else:  # A saved listing does not tell its period. It is trusted for the time since the last one.
            periods = [(last_listed, _NEVER), *_spanned_by_ended_events(new)]
        listed_since = min((row["start_time"] for row in (*old, *new) if row["kind"] != UNREAD), default=_NEVER)
        for start, end in outside(joined(periods + _periods_read(old, last_listed)), _EPOCH, _NEVER):
            if listed_since < end:  # Otherwise the cluster did not exist then, or its capacity is unknown in any case.
                yield unread_events(cluster, end, start) | {"observed_at": read_at}


def events_of_slices(tables: Sequence[Sequence[Row]]) -> list[Row]:
    """As one live read gives them."""
    rows = [row for table in tables for row in table if row["kind"] != UNREAD]
    for cluster in _clusters(rows):
        of_slices = filter(None, (_of_cluster(table, cluster) for table in tables))
        periods = joined(period for each in of_slices for period in _periods_read(each, _NEVER))
        gaps = list(outside(periods, _EPOCH, _NEVER)) or [(_EPOCH, _EPOCH)]
        rows += [unread_events(cluster, end, start) for start, end in gaps]
    return rows


def _periods_read(rows: Sequence[Row], until: datetime) -> list[Period]:
    gaps = joined((row["start_time"], row["end_time"]) for row in rows if row["kind"] == UNREAD)
    return list(outside(gaps, _EPOCH, until))


def _spanned_by_ended_events(rows: Sequence[Row]) -> list[Period]:
    ends = [row["end_time"] for row in rows if row["end_time"]]
    return [(min(ends), max(ends))] if ends else []


def _clusters(rows: Sequence[Row]) -> list[str | None]:
    return list(dict.fromkeys(row["cluster"] for row in rows))


def _of_cluster(rows: Sequence[Row], cluster: str | None) -> list[Row]:
    return [row for row in rows if row["cluster"] == cluster]
