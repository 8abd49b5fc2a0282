"""A period cut into the bars of a chart, at the local clock's whole minutes, hours, days, weeks, months or years."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from tresaudit.common.periods import Period

_MOST_BARS = 93
_NEARLY_WHOLE = 0.97
_LABELS = {
    "minute": "%H:%M",
    "hour": "%a %H:%M",
    "day": "%b %d",
    "week": "%b %d",
    "month": "%b %Y",
    "year": "%Y",
}


@dataclass(frozen=True)
class Timeline:
    start: datetime
    end: datetime
    unit: str
    edges: list[datetime]
    """One more than there are bars."""

    @classmethod
    def of(cls, start: datetime, end: datetime, zone: ZoneInfo) -> "Timeline":
        """In the finest unit that fits."""
        for unit in _LABELS:
            edges = list(islice(_edges(start.astimezone(zone), end, unit), _MOST_BARS + 1))
            if edges[-1].timestamp() >= end.timestamp() and (unit != "hour" or len(edges) <= 50):
                break
        return cls(start, end, unit, edges)

    @property
    def labels(self) -> list[str]:
        return [edge.strftime(_LABELS[self.unit]) for edge in self.edges[:-1]]

    def partial(self, covered: Sequence[Period]) -> list[bool]:
        """For each bar, whether the periods cover only a part of it."""

        def seconds_within(first: float, last: float) -> float:
            return sum(max(0, min(last, end.timestamp()) - max(first, start.timestamp())) for start, end in covered)

        bars = pairwise(edge.timestamp() for edge in self.edges)
        return [seconds_within(first, last) < _NEARLY_WHOLE * (last - first) for first, last in bars]


def _edges(start: datetime, end: datetime, unit: str) -> Iterator[datetime]:
    edge = _floor(start, unit)
    yield edge
    while True:
        if unit in ("minute", "hour"):  # These pass in real time, also when the clock changes.
            edge = (edge.astimezone(UTC) + timedelta(**{f"{unit}s": 1})).astimezone(start.tzinfo)
        else:
            edge = _floor(edge + timedelta(days={"day": 1, "week": 7, "month": 31, "year": 366}[unit]), unit)
        yield edge
        if edge.timestamp() >= end.timestamp():
            return


def _floor(moment: datetime, unit: str) -> datetime:
    minute = moment.replace(second=0, microsecond=0)
    day = minute.replace(hour=0, minute=0)
    return {
        "minute": minute,
        "hour": minute.replace(minute=0),
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }[unit]
