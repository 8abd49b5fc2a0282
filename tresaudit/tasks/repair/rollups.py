"""The rollups that bring sreport into line with the changed records."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from tresaudit.common.periods import joined
from tresaudit.tasks.repair.plan import Edit

# slurmdbd's months are those of its own time zone.
_ANY_ZONE = timedelta(days=1)


def rollup_commands(edits: Sequence[Edit], now: datetime) -> list[str]:
    """Slurm sums a day or a month again only if it has ended by the rollup's end. Without an end, that is now."""
    spans = ([datetime.fromtimestamp(time, UTC) for time in edit.span] for edit in edits if edit.span)
    periods = joined([(first, _next_month(last + _ANY_ZONE) + _ANY_ZONE) for first, last in spans])
    return [
        f"sacctmgr -i rollup uts{start.timestamp():.0f}" + (f" uts{end.timestamp():.0f}" if end < now else "")
        for start, end in periods
    ]


def _next_month(time: datetime) -> datetime:
    return datetime(time.year + time.month // 12, time.month % 12 + 1, 1, tzinfo=UTC)
