"""Which periods a store has from flawed exports, and the warnings of that."""

import warnings
from collections.abc import Iterator
from datetime import tzinfo
from typing import TYPE_CHECKING

from tresaudit.common import resources
from tresaudit.common.periods import from_and_to, outside
from tresaudit.errors import RowsMissing
from tresaudit.sources.selection import Selection
from tresaudit.store.coverage import Coverage, combined
from tresaudit.store.manifest import Manifest

if TYPE_CHECKING:
    from tresaudit.loading.load import Loaded

CUT_SUSPENSIONS, RUNS_LEFT_OUT, _CUT_SHORT = "cut-suspensions", "runs-left-out", "cut-short"
_WARNINGS = {
    CUT_SUSPENSIONS: "totals may be too high: the export {} was made with -T while jobs were suspended; "
    "audit one without -T",
    RUNS_LEFT_OUT: "totals may be too low: the export {} seemed to lack the earlier runs of requeued jobs; "
    "audit one made with -D, and without -s",
    _CUT_SHORT: "totals may be too low: the export {} ended without a newline, and may have been cut short; "
    "audit a whole one, with -S and -E",
}
_EXTENTS = """select unnest(clusters) as cluster, if(first_end < latest, first_end, earliest) as first, latest
    from listings where list_contains($listings::integer[], listing) and first is not null and latest is not null"""


def remember_flaws(loaded: "Loaded", covered: Coverage, manifest: Manifest) -> None:
    """Replaces the stored flaws of the `covered` periods with those of this audit's exports."""
    for flaw in _WARNINGS:
        # Only a file that has a requeued job's earlier run proves that -D was used.
        needs_proof = flaw == RUNS_LEFT_OUT and flaw in manifest.flawed_exports and not loaded.windows
        judged = {} if needs_proof and not loaded.db.value(resources.sql("load/has_earlier_runs")) else covered
        left = {
            cluster: [part for period in periods for part in outside(judged.get(cluster, []), *period)]
            for cluster, periods in manifest.flawed_exports.pop(flaw, {}).items()
        }
        flawed = combined(left, *_periods_read_with(flaw, loaded, covered))
        if any(flawed.values()):
            manifest.flawed_exports[flaw] = flawed


def _periods_read_with(flaw: str, loaded: "Loaded", covered: Coverage) -> list[Coverage]:
    if flaw == _CUT_SHORT:  # The rows that are missing can be of any time that now counts as read.
        return [covered] if any(listing.lacks_last_newline for listing in loaded.listings) else []
    listings = [number for number, listing in enumerate(loaded.listings) if flaw in listing.flaws]
    files = loaded.db.rows(_EXTENTS, listings=listings) if listings else []
    selection = loaded.selection
    return [
        {file["cluster"]: [(selection.start or file["first"], min(file["latest"], selection.end or file["latest"]))]}
        for file in files
        if not selection.clusters or file["cluster"] in selection.clusters
    ]


def warn_of_flaws(manifest: Manifest, selection: Selection, zone: tzinfo) -> None:
    for message in flaws_in_words(manifest, selection, zone):
        warnings.warn(message, RowsMissing, stacklevel=1)


def flaws_in_words(manifest: Manifest, selection: Selection, zone: tzinfo) -> Iterator[str]:
    """Each flaw once, with the first selected period that has it."""
    start, end = max(filter(None, (selection.start, manifest.pruned_before)), default=None), selection.end
    for flaw, flawed in manifest.flawed_exports.items():
        parts = [
            (cluster, max(since, start or since), min(until, end or until))
            for cluster, periods in flawed.items()
            for since, until in periods
            if not selection.clusters or cluster in selection.clusters
        ]
        for cluster, since, until in parts:
            if since < until:
                yield _WARNINGS[flaw].format(f"of {cluster} " * bool(cluster) + from_and_to(since, until, zone))
                break
