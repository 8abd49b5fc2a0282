"""Which periods a read covers, and whether a total reaches past what its records cover."""

import warnings
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from tresaudit.common.periods import from_and_to, midnight, outside
from tresaudit.common.text import counted
from tresaudit.errors import RowsMissing
from tresaudit.loading.request import Request
from tresaudit.sources.selection import Selection
from tresaudit.store import UNKNOWN_DAY, Store
from tresaudit.store.coverage import Coverage, combined, covered_periods
from tresaudit.workspace import Database

if TYPE_CHECKING:
    from tresaudit.loading.load import Loaded

# A store that is audited every night is up to a day behind, and the audit itself takes time.
_USUAL_LAG = timedelta(hours=26)
# An export of a period can begin and end with a quiet night.
_QUIET_AT_A_FILES_EDGE = timedelta(days=1)
_SECOND = timedelta(seconds=1)
_FILES = """select unnest(clusters) as cluster, earliest, first_end, latest from listings
    where source = 'file' and latest is not null"""
_IS_UNREADABLE_JOB = "check_id = 'unreadable-row' and step is null and status in ('new', 'known')"


class Gap(NamedTuple):
    cluster: str
    """Empty for records that name none."""
    start: datetime
    end: datetime


def uncovered(records: "Store | Loaded", selection: Selection, request: Request) -> list[Gap]:
    """The parts of the selected period of which jobs may be missing. Without a period, a total is of what there is."""
    if selection.jobs or not (selection.start or selection.end):
        return []
    now, is_store = min(request.now, request.clock), isinstance(records, Store)
    covered = covered_periods(records) if isinstance(records, Store) else _extent_of_files(records)
    if not is_store and not covered:
        return []
    covered = combined(*({cluster.lower(): periods} for cluster, periods in covered.items()))
    gaps = []
    for cluster in selection.clusters or covered or [""]:
        periods = covered.get(cluster, [])
        retired_at = _retired_at(cluster, request)
        if retired_at and not selection.start and not (periods and periods[0][0] < retired_at):
            continue
        end = min(selection.end or now, now, retired_at or now)
        is_current = periods and (not is_store or periods[-1][1] > now - _USUAL_LAG)
        if is_current and not selection.end and selection.start and selection.start < periods[-1][1]:
            end = periods[-1][1]
        start = selection.start or (periods[0][0] if periods and periods[0][0] < end else end - _SECOND)
        gaps += [Gap(cluster, *gap) for gap in outside(periods, start, end)]
    return gaps


def gaps_since_first_read(store: Store, selection: Selection, request: Request) -> list[Gap]:
    """For a report whose period is not yet known."""
    now = min(request.now, request.clock)
    return [
        Gap(cluster, *gap)
        for cluster, periods in covered_periods(store).items()
        if periods and (not selection.clusters or cluster.lower() in selection.clusters)
        for gap in outside(periods, periods[0][0], min(now, _retired_at(cluster.lower(), request) or now))
    ]


def _retired_at(cluster: str, request: Request) -> datetime | None:
    days = (day for name, day in request.config.store.retired_clusters.items() if name.lower() == cluster)
    return next((midnight(day, request.config_zone) for day in days), None)


def warn_if_uncovered(records: "Store | Loaded", selection: Selection, request: Request) -> None:
    if gaps := uncovered(records, selection, request):
        first = gaps[0]
        holder = "the store does" if isinstance(records, Store) else "the records do"
        period = f"{first.cluster} {from_and_to(first.start, first.end, request.zone)}".strip()
        more = f", nor {counted(len(gaps) - 1, 'other period')}" if gaps[1:] else ""
        warnings.warn(f"totals may be too low: {holder} not cover {period}{more}", RowsMissing, stacklevel=1)


def warn_of_unreadable_jobs(db: Database, store: Store) -> None:
    """Whatever the selection, since such a row has no time, user or account that could be trusted."""
    if rows := store.count_findings(db, lambda: {UNKNOWN_DAY}, _IS_UNREADABLE_JOB):
        warnings.warn(
            f"the store may lack {counted(rows, 'row')} that could not be read; "
            "see `tresaudit findings --check unreadable-row`, and waive what has been read since",
            RowsMissing,
            stacklevel=1,
        )


def covered_by(loaded: "Loaded") -> Coverage:
    """What an audit adds to a store's coverage."""
    selection, now = loaded.selection, min(loaded.request.now, loaded.request.clock) + _SECOND
    if loaded.is_filtered:
        return {}
    periods = [
        (cluster, *period)
        for listing in loaded.listings
        for cluster, window in listing.windows.items()
        for period in outside(sorted((a, b) for name, a, b in listing.purges if name == cluster), *window)
    ]
    for file in loaded.db.rows(_FILES):
        start, end = selection.start or file["first_end"], selection.end or file["latest"] + _SECOND
        if start and (not selection.clusters or file["cluster"].lower() in selection.clusters):
            periods.append((file["cluster"], start, end))
    return combined(*({cluster: [(start, min(end, now))]} for cluster, start, end in periods))


def notes_on_short_exports(loaded: "Loaded") -> Iterator[str]:
    """A store believes -S and -E, so this audit is the only one that can tell."""
    if loaded.store and not loaded.is_filtered:
        read = {cluster.lower() for cluster in _extent_of_files(loaded)}
        for gap in (gap for gap in uncovered(loaded, loaded.selection, loaded.request) if gap.cluster in read):
            period = f"{gap.cluster} {from_and_to(gap.start, gap.end, loaded.request.zone)}".strip()
            yield (
                f"The input has no record of {period}, which the store now takes as read, as -S and -E say. "
                "If the export is short, audit a whole one before you bill that time."
            )


def _extent_of_files(loaded: "Loaded") -> Coverage:
    """-S and -E say what a file was exported for, and are believed unless its records stop far short of them."""
    return combined(
        *(
            {file["cluster"]: [(file["earliest"] - _QUIET_AT_A_FILES_EDGE, file["latest"] + _QUIET_AT_A_FILES_EDGE)]}
            for file in loaded.db.rows(_FILES)
            if file["earliest"]
        )
    )
