"""What a source hands over."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

import pyarrow as pa


class Problem(NamedTuple):
    """A row that was rejected, or one that was kept without some of its columns."""

    line: int
    rejected: bool
    reason: str
    id: str | None = None
    """The row's job or step id, if that much could be read."""


@dataclass
class Listing:
    """One file, or one read of sacct or the database. `problems` and `notes` fill up as `batches` is consumed."""

    kind: Literal["file", "sacct", "db"]
    name: str
    batches: Iterable[pa.RecordBatch] = ()
    """In `schema.RECORD`, with `line` rising. A run that comes twice is merged later."""
    observed_at: datetime | None = None
    """When the records were true. None: at the latest time in them."""
    windows: dict[str, tuple[datetime, datetime]] = field(default_factory=dict)
    """For a live source, the period that was read of each cluster, even of one without jobs."""
    slurm_version: str | None = None
    hidden: str | None = None
    """Why other users' jobs are missing, and the right that would show them."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
