"""What a report is of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from tresaudit.schema.results import CheckResult

Row = dict[str, Any]

SIMULATED = "the demo's simulated month"
"""The name of a source whose report is labelled as simulated."""


@dataclass(frozen=True)
class Scope:
    """What the tables cannot tell about themselves."""

    zone: ZoneInfo
    written_at: datetime
    checks: Sequence[CheckResult]
    remedy_of: Callable[[str | None, str | None], str | None]
    """From a cause's id and the remedy of its check."""
    start: datetime | None = None
    end: datetime | None = None
    selection: Sequence[str] = ()
    """In words, such as `account physics`."""
    options: Mapping[str, str] = field(default_factory=dict)
    """The store, the period and the selection, as a command takes them."""
    sources: Sequence[str] = ()
    notes: Sequence[str] = ()
    gaps: Sequence[tuple[str, datetime, datetime]] = ()
    """The clusters and times of which jobs may be missing. Of the recent state, they can lie outside the period."""
    is_partial: bool = False
    """Whether Slurm hid other users' jobs."""
    is_anonymized: bool = False
    is_simulated: bool = False
    has_history: bool = False
    is_of_store: bool = False
    is_recent: bool = False
    """Whether `start` is the default of 30 days, and not the user's -S."""
