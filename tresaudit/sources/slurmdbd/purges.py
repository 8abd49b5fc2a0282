"""The periods whose jobs are gone, though Slurm's hourly sums still have them."""

from collections.abc import Iterator
from datetime import UTC, datetime

from tresaudit.sources.listing import LONGEST_QUIET, Purge
from tresaudit.sources.slurmdbd.clusters import Cluster
from tresaudit.sources.slurmdbd.server import Server

_HOUR_S = 3600


def find_purges(server: Server, cluster: Cluster, start: datetime, end: datetime, now: datetime) -> Iterator[Purge]:
    first, last = int(start.timestamp()), int(end.timestamp())
    for last_end, next_end in _quiet_stretches(server, cluster, first, last, int(now.timestamp())):
        hours = {"first": max(last_end, first - _HOUR_S + 1), "last": min(next_end - _HOUR_S, last - 1)}
        for first_hour, last_hour in server.rows_if_allowed("purged_hours", **hours, **cluster.tables) or ():
            # A purge takes the oldest jobs, so one that is older still comes from an archive.
            since = max(first, first_hour) if last_end else first
            period = (datetime.fromtimestamp(seconds, UTC) for seconds in (since, min(last, last_hour + _HOUR_S)))
            yield Purge(cluster.name.lower(), *period)


def _quiet_stretches(server: Server, cluster: Cluster, first: int, last: int, now: int) -> list[tuple[int, int]]:
    """The long times between two Ends, or before the earliest. Summing up every hour would take too long."""
    longest_s, stretches = int(LONGEST_QUIET.total_seconds()), set()
    for moment in [*range(first, last, longest_s), last]:
        ((last_end, next_end),) = server.rows("ends_around", moment=moment, **cluster.tables)
        stretches.add((last_end or 0, next_end or now + _HOUR_S))
    return sorted((since, until) for since, until in stretches if until - since > longest_s)
