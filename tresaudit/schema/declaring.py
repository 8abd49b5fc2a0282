"""What the declaration of a stored column or table can say."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import pyarrow as pa

TIME = pa.timestamp("us", "UTC")
TEXT, COUNT, NUMBER, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
TEXTS, TRES = pa.list_(TEXT), pa.map_(TEXT, COUNT)
CODED_TEXT = pa.dictionary(pa.int32(), TEXT)
"""Holds each distinct text once. No stored column has this type."""


class Origin(Enum):
    """Where a column of jobs or steps comes from."""

    SOURCE = auto()
    TRES_TEXT = auto()
    """From the source too, but the working tables hold each distinct string once, by number."""
    TRES_ENTRY = auto()
    """Parsed from those strings."""
    LOAD = auto()
    JOB = auto()
    """Copied from the run's row in jobs."""


class Merge(Enum):
    """Which value is kept when a run or step has been observed more than once."""

    LATEST = auto()
    """The latest that is not null."""
    WITH_ITS_TIMES = auto()
    """The same, of those observed with the Start and End that are kept: what a running job had is not final."""
    OWN_RULE = auto()
    """See queries/load/merge/."""


class Privacy(Enum):
    """All but PUBLIC get a pseudonym under `--anonymize`."""

    PUBLIC = auto()
    GROUP = auto()
    """Names a group of people. It outlasts an erasure, so that the usage can still be charged."""
    PERSONAL = auto()
    """`prune --user` makes it null."""
    USER_SELECTOR = auto()
    """`prune --user` makes it `(erased)` if it is just that name. Any other must go on selecting other users."""
    FREE_TEXT = auto()
    """`prune --user` makes it `(erased)`, in the user's rows and wherever it has the name."""
    CHECK_TEXT = auto()
    """Like FREE_TEXT, but numbers stay, and so do the words of a check that never quotes a user."""


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    meaning: str
    origin: Origin = Origin.SOURCE
    merge: Merge = Merge.LATEST
    privacy: Privacy = Privacy.PUBLIC
    may_hold_secrets: bool = False
    """Not stored with `store.submit_lines = false`."""
    nearly_unique: bool = False
    """A Parquet dictionary would only make it larger."""
    added_in: int = 1
    """The first store format that has it."""


@dataclass(frozen=True)
class Table:
    name: str
    row: str
    """What a row is, for the manual."""
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    by_day: bool = False
    """Partitioned by the day of `submit_time`. Otherwise all of it is in day=unknown."""
    is_final: bool = False
    """No audit can make its rows again. Its days are those of `period_start`."""
    parent: str | None = None
    """The table whose row of the same `run_id` it belongs to. It is written after that row, and pruned with it."""
    pruned_by: tuple[str, ...] = ()
    """The times by which `prune --before` judges a row without a parent: the first that is not null. None: it stays."""
    added_in: int = 1

    @cached_property
    def arrow(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    def names(self, *kinds: Origin | Merge | Privacy) -> list[str]:
        """Of the columns that are of any of these kinds."""
        return [c.name for c in self.columns if {c.origin, c.merge, c.privacy}.intersection(kinds)]

    def alike(self, names: str) -> Iterator[Column]:
        """These columns, for another table in which they mean the same."""
        by_name = {column.name: column for column in self.columns}
        return (by_name[name] for name in names.split())

    def copied(self, names: str) -> Iterator[Column]:
        """These columns, for a table that takes their values from this one."""
        return (replace(column, origin=Origin.JOB) for column in self.alike(names))
