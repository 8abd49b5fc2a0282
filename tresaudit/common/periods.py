"""Periods of time, each from its start up to its end."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, tzinfo

Period = tuple[datetime, datetime]

EVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


def joined(periods: Iterable[Period]) -> list[Period]:
    """In order, and with those that touch made one."""
    result: list[Period] = []
    for start, end in sorted(periods):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def outside(periods: list[Period], start: datetime, end: datetime) -> Iterator[Period]:
    """What the periods, which must be in order, leave of the time from `start` to `end`."""
    for first, last in periods:
        if start < min(first, end):
            yield start, min(first, end)
        start = max(start, last)
    if start < end:
        yield start, end


def midnight(day: date, zone: tzinfo) -> datetime:
    # A date such as 9999-12-31 stands for never, and has no time in every zone.
    return datetime.combine(min(max(day, date(2, 1, 1)), date(9998, 1, 1)), time(), zone).astimezone(UTC)


def from_and_to(start: datetime, end: datetime, zone: tzinfo) -> str:
    return f"from {start.astimezone(zone):%Y-%m-%dT%H:%M:%S} to {end.astimezone(zone):%Y-%m-%dT%H:%M:%S}"


def spelt_time(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%dT%H:%M:%S}".removesuffix("T00:00:00")
