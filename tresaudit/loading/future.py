"""Times that have not come yet. A wrong clock wrote them, so they say nothing about when records were read."""

from datetime import UTC, datetime, timedelta

# munge refuses hosts whose clocks differ by more than this.
_CLOCK_SKEW = timedelta(minutes=5)


def latest_credible(as_of: datetime | None = None) -> datetime:
    now = datetime.now(UTC)
    return max(now, as_of or now) + _CLOCK_SKEW
