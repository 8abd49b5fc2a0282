"""Which periods PurgeJobAfter has emptied, as far as the setting and the jobs that are left show it."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import pairwise

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from tresaudit.common.periods import Period
from tresaudit.sources.listing import LONGEST_QUIET, SHORT_BESIDE_A_PURGE, with_short_days

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_SHORTEST_MONTH = 28 * _DAY
# The last purge may be yet to run, and slurmdbd may be in another zone.
_DOUBT_OF_THE_LIMIT = 2 * _DAY

LastSubmits = Mapping[datetime, datetime]
"""For each hour in which jobs ended, the latest of their submit times."""


class JobsLeft(msgspec.Struct):
    """Of the jobs that took some time: a runaway outlasts a purge, and is then closed at its start."""

    last_submits: dict[datetime, datetime] = {}
    submits: set[datetime] = set()
    """To the quarter of an hour, on which every zone's midnight falls."""

    def add(self, batch: pa.RecordBatch) -> None:
        has_run = pc.and_(batch["step"].is_null(), pc.less(batch["start_time"], batch["end_time"]))
        jobs = pa.table({"hour": pc.floor_temporal(batch["end_time"], unit="hour"), "submit": batch["submit_time"]})
        jobs = jobs.filter(has_run).drop_null()
        for row in jobs.group_by("hour").aggregate([("submit", "max")]).to_pylist():
            last = row["submit_max"]
            self.last_submits[row["hour"]] = max(last, self.last_submits.get(row["hour"], last))
        self.submits.update(pc.unique(pc.floor_temporal(jobs["submit"], 15, "minute")).to_pylist())

    def begin_anew_at(self, cut: datetime) -> bool:
        """Whether jobs ended just after it, and yet none was submitted in the month before."""
        is_busy = any(cut - _HOUR < hour < cut + SHORT_BESIDE_A_PURGE for hour in self.last_submits)
        return is_busy and not any(cut - _SHORTEST_MONTH <= submit < cut for submit in self.submits)

    def stop_at(self, cut: datetime) -> bool:
        """Whether jobs ended just before it, and yet none in the month after."""
        is_busy = any(cut - SHORT_BESIDE_A_PURGE <= hour < cut for hour in self.last_submits)
        return is_busy and not any(cut <= hour < cut + _SHORTEST_MONTH for hour in self.last_submits)


class Retention(msgspec.Struct, frozen=True):
    count: int
    unit: str
    """hours, days or months."""

    def purged(self, now: datetime, window: Period, left: JobsLeft, by_submit: bool = False) -> list[Period]:
        """Older jobs are left where the setting is new, or an archive was loaded."""
        limit = self.limit(now)
        start, end = window[0], min(window[1], limit)
        if self.unit == "months":
            periods = list(_months_without_jobs(start, end, left.last_submits))
        else:
            hours = sorted(hour for hour in left.last_submits if start - _HOUR < hour < limit)
            periods = list(_quiet_stretches(start, end, limit, hours))
        periods = [(since, until) for since, until in periods if since < until]
        # The purge itself can lie outside the window.
        periods += [(cut, cut) for cut in self._cuts_shown(window, limit, left, by_submit)]
        return with_short_days(periods, window, by_submit, now)

    def _cuts_shown(self, window: Period, limit: datetime, left: JobsLeft, by_submit: bool) -> list[datetime]:
        """The times at which a purge may have cut, and which no job runs across.

        Whatever the unit, a purge that has several months to do archives each by itself.
        """
        if by_submit:
            return list(filter(left.begin_anew_at, [limit, min(_month_start(window[0]), limit)]))
        cut = _month_start(window[1] + SHORT_BESIDE_A_PURGE)
        return [cut] if cut < limit and left.stop_at(cut) else []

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
