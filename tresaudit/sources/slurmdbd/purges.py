"""The periods whose jobs are gone, as Slurm's hourly sums show."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta

from tresaudit.slurm.releases import purges_by_submit
from tresaudit.sources.listing import LONGEST_QUIET, SHORT_BESIDE_A_PURGE, Purge, with_short_days
from tresaudit.sources.slurmdbd.clusters import Cluster
from tresaudit.sources.slurmdbd.server import Server

_HOUR_S = 3600
_QUIET_S = int(LONGEST_QUIET.total_seconds())


def find_purges(server: Server, cluster: Cluster, start: datetime, end: datetime, now: datetime) -> list[Purge]:
    by_submit = purges_by_submit(cluster.release)
    searched = (start - SHORT_BESIDE_A_PURGE, end) if by_submit else (start, end + SHORT_BESIDE_A_PURGE)
    first, last = (int(edge.timestamp()) for edge in searched)
    emptied = [
        (datetime.fromtimestamp(since, UTC), datetime.fromtimestamp(until, UTC))
        for stretch in _quiet_stretches(server, cluster, first, last, int(now.timestamp()))
        for since, until in _purged_within(server, cluster, *stretch, first, last)
        if since < until
    ]
    return [Purge(cluster.name.lower(), *period) for period in with_short_days(emptied, (start, end), by_submit, now)]


def _quiet_stretches(server: Server, cluster: Cluster, first: int, last: int, now: int) -> set[tuple[int, int]]:
    """The long times between two Ends, or before the earliest. Summing up every hour would take too long."""
    stretches = set()
    for moment in [*range(first, last, _QUIET_S), last]:
        ((last_end, next_end),) = server.rows("ends_around", moment=moment, **cluster.tables)
        stretches.add((last_end or 0, next_end or now + _HOUR_S))
    return {(since, until) for since, until in stretches if until - since > _QUIET_S}


def _purged_within(
    server: Server, cluster: Cluster, last_end: int, next_end: int, first: int, last: int
) -> Iterator[tuple[int, int]]:
    hours = {"first": max(last_end, first - _HOUR_S + 1), "last": min(next_end - _HOUR_S, last - 1)}
    for first_hour, last_hour in server.rows_if_allowed("purged_hours", **hours, **cluster.tables) or ():
        # A purge takes the oldest jobs, so one that is older still comes from an archive.
        yield first_hour if last_end else first, last_hour + _HOUR_S
    resumed_at = _midnight(next_end)
    if last_end:
        stretch = {"last_end": last_end, "next_end": next_end, "quiet_s": _QUIET_S}
        for (first_hour,) in server.rows_if_allowed("sums_purged_after", **stretch, **cluster.tables) or ():
            yield _midnight(last_end, days_later=1), min(first_hour, resumed_at)
    else:
        age = {"created_at": cluster.created_at, "quiet_s": _QUIET_S}
        for (first_hour,) in server.rows_if_allowed("sums_purged_until", **age, **cluster.tables) or ():
            yield cluster.created_at, min(first_hour, resumed_at)


def _midnight(moment: int, days_later: int = 0) -> int:
    """A purge cuts at midnight in slurmdbd's zone, which is taken to be this host's."""
    return int(datetime.combine(datetime.fromtimestamp(moment) + timedelta(days_later), time()).timestamp())
