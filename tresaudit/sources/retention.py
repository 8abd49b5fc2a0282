"""Which periods PurgeJobAfter has emptied, as far as the setting and the jobs that are left show it."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import pairwise

import msgspec

from tresaudit.common.periods import Period, joined
from tresaudit.sources.listing import LONGEST_QUIET

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
# The last purge may be yet to run, and slurmdbd may be in another zone.
_DOUBT_OF_THE_LIMIT = 2 * _DAY

LastSubmits = Mapping[datetime, datetime]
"""For each hour in which jobs ended, the latest of their submit times."""


class Retention(msgspec.Struct, frozen=True):
    count: int
    unit: str
    """hours, days or months."""

    def purged(self, now: datetime, window: Period, last_submits: LastSubmits) -> list[Period]:
        """Older jobs are left where the setting is new, or an archive was loaded."""
        limit = self.limit(now)
        start, end = window[0], min(window[1], limit)
        if self.unit == "months":
            periods = _months_without_jobs(start, end, last_submits)
        else:
            periods = _quiet_stretches(start, end, limit, sorted(h for h in last_submits if start - _HOUR < h < limit))
        return joined((since, until) for since, until in periods if since < until)

    def limit(self, now: datetime) -> datetime:
        """slurmdbd counts from the start of the hour, day or month, in a zone that is taken to be this host's."""
        if self.unit == "months":
            return _month_start(now, -self.count)
        local = now.astimezone().replace(tzinfo=None, minute=0, second=0, microsecond=0)
        whole = local if self.unit == "hours" else local.replace(hour=0)
        return (whole - timedelta(**{self.unit: self.count})).astimezone()


def _months_without_jobs(start: datetime, end: datetime, last_submits: LastSubmits) -> Iterator[Period]:
    """A month is purged whole, by End or up to 22.05 by Submit. Only a job with both in it shows that it is there."""
    month = _month_start(start)
    while month < end:
        following = _month_start(month, 1)
        since, until = max(start, month), min(end, following)
        # Its first and last hours may be another month's in slurmdbd's zone.
        margin = _DAY if until - since > _DOUBT_OF_THE_LIMIT else timedelta()
        if not any(month + margin <= submit and hour < following - margin for hour, submit in last_submits.items()):
            yield since, until
        month = following


def _quiet_stretches(start: datetime, end: datetime, limit: datetime, hours: list[datetime]) -> Iterator[Period]:
    first = hours[0] if hours else limit
    if first - start > LONGEST_QUIET or limit - first <= _DOUBT_OF_THE_LIMIT:
        yield start, min(end, first)
    for before, after in pairwise([*hours, limit]):
        if min(end, after) - before > LONGEST_QUIET:
            yield before + _HOUR, min(end, after)


def _month_start(moment: datetime, months_later: int = 0) -> datetime:
    local = moment.astimezone()
    year, month = divmod(local.year * 12 + local.month - 1 + months_later, 12)
    return datetime(max(year, 1970), month + 1, 1).astimezone()
