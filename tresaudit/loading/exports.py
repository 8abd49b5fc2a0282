"""What sacct's options did to an export, as far as its records show it, and what a store remembers of that."""

import warnings
from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING

from tresaudit.common import resources
from tresaudit.common.periods import Period, outside
from tresaudit.common.text import counted
from tresaudit.errors import RowsMissing
from tresaudit.sources.listing import Listing
from tresaudit.sources.selection import Selection
from tresaudit.store.coverage import Coverage, combined
from tresaudit.store.manifest import Manifest
from tresaudit.workspace import Database

if TYPE_CHECKING:
    from tresaudit.loading.load import Loaded

_CUT_SUSPENSIONS, _RUNS_LEFT_OUT = "cut-suspensions", "runs-left-out"
_WARNINGS = {
    _CUT_SUSPENSIONS: "totals may be too high: the export {} was made with -T while jobs were suspended; "
    "audit one without -T",
    _RUNS_LEFT_OUT: "totals may be too low: the export {} seemed to lack the earlier runs of requeued jobs; "
    "audit one made with -D, and without -s",
}
_EXTENTS = """select unnest(clusters) as cluster, first_end, latest from listings
    where list_contains($listings::integer[], listing) and first_end <= latest"""


def doubt_cut_suspensions(db: Database, listing: Listing) -> None:
    """For the listing that was read last, before its rows are merged with others."""
    if jobs := db.value("select count(*) from job_rows join truncated using (listing) where state = 'SUSPENDED'"):
        listing.flaws.add(_CUT_SUSPENSIONS)
        listing.doubt(
            f"{listing.name} was exported with -T while it had {counted(jobs, 'suspended job')}. sacct then counts "
            "the suspension as time run, so totals may be too high; export it again without -T."
        )


def doubt_runs_left_out(db: Database, listings: Sequence[Listing]) -> None:
    if db.value("select count(*) from job_rows") < 3:  # It takes a job between two others to show it.
        return
    telling = [number for number, listing in enumerate(listings) if not listing.has_only_raw_ids]
    for found in db.rows(resources.sql("load/runs_left_out"), listings=telling):
        listing = listings[found["listing"]]
        listing.flaws.add(_RUNS_LEFT_OUT)
        listing.doubt(
            f"{listing.name} seems to lack the earlier runs of {counted(found['jobs'], 'requeued job')}, such as "
            f"{found['example']}, so totals may be too low; export it with -D, and without -s."
        )


def remember_flaws(loaded: "Loaded", covered: Coverage, manifest: Manifest) -> None:
    """What this audit has `covered` is as sound as its own exports."""
    for flaw in _WARNINGS:
        left = {
            cluster: [part for period in periods for part in outside(covered.get(cluster, []), *period)]
            for cluster, periods in manifest.flawed_exports.pop(flaw, {}).items()
        }
        flawed = combined(left, *_periods_read_with(flaw, loaded))
        if any(flawed.values()):
            manifest.flawed_exports[flaw] = flawed


def _periods_read_with(flaw: str, loaded: "Loaded") -> list[Coverage]:
    listings = [number for number, listing in enumerate(loaded.listings) if flaw in listing.flaws]
    files = loaded.db.rows(_EXTENTS, listings=listings) if listings else []
    start, end = loaded.selection.start, loaded.selection.end
    return [{file["cluster"]: [_within(start, end, file["first_end"], file["latest"])]} for file in files]


def warn_of_flaws(manifest: Manifest, selection: Selection, zone: tzinfo) -> None:
    for message in flaws_in_words(manifest, selection, zone):
        warnings.warn(message, RowsMissing, stacklevel=1)


def flaws_in_words(manifest: Manifest, selection: Selection, zone: tzinfo) -> Iterator[str]:
    """Each flaw once, with the first selected period that has it."""
    start, end = max(filter(None, (selection.start, manifest.pruned_before)), default=None), selection.end
    for flaw, flawed in manifest.flawed_exports.items():
        parts = [
            (cluster, *_within(start, end, *period))
            for cluster, periods in flawed.items()
            for period in periods
            if not selection.clusters or cluster in selection.clusters
        ]
        for cluster, since, until in parts:
            if since < until:
                first, last = (f"{time.astimezone(zone):%Y-%m-%dT%H:%M:%S}" for time in (since, until))
                yield _WARNINGS[flaw].format(f"of {cluster} " * bool(cluster) + f"from {first} to {last}")
                break


def _within(start: datetime | None, end: datetime | None, first: datetime, last: datetime) -> Period:
    return max(first, start or first), min(last, end or last)
