"""What `tresaudit probe` expects of its jobs, and what it saw outside the accounting."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from tresaudit.sources.listing import Listing
from tresaudit.workspace import Database, Supply

PROBE = Supply(
    {
        "probe_counts": "A count that a probe's job or step must be recorded with.",
        "probe_verdicts": "Something that a probe saw go wrong outside the accounting.",
    }
)


class Count(NamedTuple):
    job_name: str
    step: str | None
    field: str
    tres: str
    """Or `tasks`, or the job's `records`."""
    amount: int


class Verdict(NamedTuple):
    job_name: str | None
    rule: str
    severity: str
    cause: str | None
    """None for a TRES that is not tracked."""
    expected: str
    actual: str
    message: str
    tres: str | None = None


@dataclass
class ProbeListing(Listing):
    counts: list[Count] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)


def create(db: Database, probes: Sequence[ProbeListing]) -> None:
    counts = pa.schema(dict.fromkeys(Count._fields, "string") | {"amount": "int64"})
    db.create_from_rows("probe_counts", counts, [row for each in probes for row in each.counts])
    verdicts = pa.schema(dict.fromkeys(Verdict._fields, "string"))
    db.create_from_rows("probe_verdicts", verdicts, [row for each in probes for row in each.verdicts])
