"""What a source hands over."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

import pyarrow as pa

from tresaudit.common.periods import Period, joined
from tresaudit.common.programs import Unavailable
from tresaudit.sources.sacctmgr import kind as sacctmgr

LONGEST_QUIET = timedelta(days=7)
"""A longer time in which no job ended may have been purged."""
SHORT_BESIDE_A_PURGE = timedelta(days=1)
"""A purge also takes jobs that ran across its edge. They are missed most in this time."""


class Problem(NamedTuple):
    """A row that was rejected, or one that was kept without some of its columns."""

    line: int
    rejected: bool
    reason: str
    id: str | None = None
    """The row's job or step id, if that much could be read."""
    text: str = ""
    """A rejected row itself. Without an id, nothing else tells it from another on that line of the next file."""


class ReleaseSeen(NamedTuple):
    """A period in which a cluster's controller ran this release."""

    cluster: str | None
    release: str | None
    """Such as `24.11`: slurmdbd keeps no patch level. None for one that is newer than this program."""
    since: datetime
    until: datetime | None
    """None if it still runs."""


class JobEdit(NamedTuple):
    """One job's part in a `sacctmgr modify job`."""

    cluster: str
    db_index: int
    actor: str
    time: datetime
    sets_tres: bool
    """False if it changed only a comment, the WCKey or the derived exit code."""


class Purge(NamedTuple):
    """A part of a window whose jobs slurmdbd no longer has."""

    cluster: str
    since: datetime
    until: datetime


def with_short_days(purged: Iterable[Period], window: Period, by_submit: bool, now: datetime) -> list[Period]:
    """Within the window. A purge by Submit leaves the day after it short, and one by End the day before."""
    periods = []
    for since, until in purged:
        if not by_submit:
            since -= SHORT_BESIDE_A_PURGE
        elif now - until > LONGEST_QUIET:  # A cut that is nearer would keep the nights from covering their time.
            until += SHORT_BESIDE_A_PURGE
        periods.append((max(since, window[0]), min(until, window[1])))
    return joined((since, until) for since, until in periods if since < until)


Kind = Literal["file", "sacct", "db"]


class Traits(NamedTuple):
    """What differs between sources. Each is also an SQL macro of a record's `source`."""

    is_live: bool
    """It is read while Slurm writes, so the records of the last seconds may still be on their way."""
    may_be_cut_by_window: bool
    """A window that is not ours may have cut its steps, its times or a job's earlier runs."""


TRAITS: dict[Kind, Traits] = {
    "file": Traits(is_live=False, may_be_cut_by_window=True),
    "sacct": Traits(is_live=True, may_be_cut_by_window=False),
    "db": Traits(is_live=True, may_be_cut_by_window=False),
}


@dataclass
class Listing:
    """One file, or one read of sacct or the database. Its lists fill up as `batches` is consumed."""

    kind: Kind
    name: str
    batches: Iterable[pa.RecordBatch] = ()
    """In `schema.RECORD`, with `line` rising. A run that comes twice is merged later."""
    observed_at: datetime | None = None
    """When the records were true. None: at the latest time in them."""
    read_later: dict[int, datetime] = field(default_factory=dict)
    """For one that is made of several reads: from each of these lines on, when its records were true."""
    windows: dict[str, tuple[datetime, datetime]] = field(default_factory=dict)
    """For a live source, the period that was read of each cluster, even of one without jobs."""
    purges: list[Purge] = field(default_factory=list)
    deleted_clusters: set[str] = field(default_factory=set)
    """Those that have only their records left, and no controller. One without more jobs has no window."""
    denied_clusters: set[str] = field(default_factory=set)
    """Deleted ones on whose tables, if they have any, the database's user has no grant."""
    is_all_wanted: bool = False
    """Whether its records outside `windows` are wanted too. Otherwise they are only the neighbours of those within."""
    has_only_raw_ids: bool = False
    """Whether the text lacks JobID, so that an array's tasks look like plain jobs."""
    may_be_of_a_spreadsheet: bool = False
    later_exports: list[int] = field(default_factory=list)
    """The first line of each export that `cat` has added to a file."""
    lacks_last_newline: bool = False
    slurm_version: str | None = None
    releases: list[ReleaseSeen] = field(default_factory=list)
    edits: list[JobEdit] = field(default_factory=list)
    """Those that set TRES, and the others since the period began, of any job, oldest first."""
    hidden: str | None = None
    """Why other users' jobs are missing, and the right that would show them."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """The notes that can make a total wrong, and so are told with a query too."""
    flaws: set[str] = field(default_factory=set)
    """Those of the doubts that a store keeps, by their names in `loading.flaws`."""
    ask_for: Callable[[sacctmgr.Kind], list[sacctmgr.Row] | Unavailable] = field(default=lambda _: [])
    """One of sacctmgr's listings, once `batches` is consumed. A file has none."""

    @property
    def traits(self) -> Traits:
        return TRAITS[self.kind]

    def doubt(self, note: str) -> None:
        self.notes.append(note)
        self.doubts.append(note)

    def note_purge(self, purge: Purge) -> None:
        if purge.since < purge.until:
            self.purges.append(purge)
            since, until = (f"{time.astimezone(UTC):%Y-%m-%d %H:%M}" for time in (purge.since, purge.until))
            self.doubt(f"What was read of {purge.cluster} seems to lack the purged jobs from {since} to {until} UTC.")
