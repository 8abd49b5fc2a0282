"""What `tresaudit probe` expects of its jobs, and what it saw outside the accounting."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from tresaudit.checks.needs import Need
from tresaudit.loading.load import Loaded
from tresaudit.sources.listing import Listing

NEEDS = {"probe": Need("exists (from probe_counts)", "only `tresaudit probe --submit` runs it", of_jobs=False)}


class Count(NamedTuple):
    job_name: str
    step: str | None
    field: str
    tres: str
    """Or `tasks`."""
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


def load(loaded: Loaded) -> None:
    probes = [listing for listing in loaded.listings if isinstance(listing, ProbeListing)]
    counts = pa.schema(dict.fromkeys(Count._fields, "string") | {"amount": "int64"})
    loaded.db.create_from_rows("probe_counts", counts, [row for each in probes for row in each.counts])
    verdicts = pa.schema(dict.fromkeys(Verdict._fields, "string"))
    loaded.db.create_from_rows("probe_verdicts", verdicts, [row for each in probes for row in each.verdicts])
