"""Which periods PurgeJobAfter has emptied, as far as the setting and the jobs that are left show it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from tresaudit.sources.listing import LONGEST_QUIET

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
# The last purge may be yet to run, and slurmdbd may be in another zone.
_DOUBT_OF_THE_LIMIT = 2 * _DAY


@dataclass(frozen=True)
class Retention:
    count: int
    unit: str
    """hours, days or months."""

    def purged(
        self, now: datetime, start: datetime, end: datetime, hours_with_ends: Collection[datetime]
    ) -> Iterator[tuple[datetime, datetime]]:
        """Some of the periods may be empty. Older jobs are left where the setting is new, or an archive was loaded."""
        limit = self._limit(now)
        older = sorted(hour for hour in hours_with_ends if start - _HOUR < hour < limit)
        if not older:
            yield start, min(end, limit)
            return
        first = older[0]
        if self.unit == "months" or first - start > LONGEST_QUIET or limit - first <= _DOUBT_OF_THE_LIMIT:
            yield start, min(end, self._kept_since(first))
        for before, after in pairwise([*older, limit]):
            if min(end, after) - before > LONGEST_QUIET:
                yield self._kept_until(before), min(end, self._kept_since(after))

    def _limit(self, now: datetime) -> datetime:
        """slurmdbd counts from the start of the hour, day or month, in a zone that is taken to be this host's."""
        if self.unit == "months":
            return _month_start(now, -self.count)
        local = now.astimezone().replace(tzinfo=None, minute=0, second=0, microsecond=0)
        whole = local if self.unit == "hours" else local.replace(hour=0)
        return (whole - timedelta(**{self.unit: self.count})).astimezone()

    def _kept_since(self, first_end: datetime) -> datetime:
        """A month is purged whole, but its last hours may be the next month's in slurmdbd's zone."""
        return min(first_end, _month_start(first_end + _DAY)) if self.unit == "months" else first_end

    def _kept_until(self, last_end: datetime) -> datetime:
        """Up to 22.05 a month's archive also has jobs that ended in the first days of the next."""
        has_its_month = self.unit == "months" and last_end - _month_start(last_end) > LONGEST_QUIET
        return _month_start(last_end, 1) if has_its_month else last_end + _HOUR


def _month_start(moment: datetime, months_later: int = 0) -> datetime:
    local = moment.astimezone()
    year, month = divmod(local.year * 12 + local.month - 1 + months_later, 12)
    return datetime(max(year, 1970), month + 1, 1).astimezone()
