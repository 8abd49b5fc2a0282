"""Which periods a read covers, and whether a total reaches past what its records cover."""

import warnings
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from tresaudit.common.periods import Period, from_and_to, midnight, outside, spelt_time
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
_JOBS_THAT_SHOW_A_SILENCE = 20
_SECOND = timedelta(seconds=1)
_FILES = """select unnest(clusters) as cluster, earliest, first_end, latest from listings
    where source = 'file' and latest is not null"""
_CLUSTERS = """select coalesce(cluster, '') as cluster, count(distinct job_number(job_id)) as jobs,
    max(coalesce(end_time, observed_at)) as latest, coalesce(min(end_time), latest) as first_end
    from job_rows where was_read group by all having latest is not null"""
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
    now, is_store = request.passed_until, isinstance(records, Store)
    covered = covered_periods(records) if isinstance(records, Store) else _extent_of_files(records)
    if not is_store and not covered:
        return []
    covered = combined(*({cluster.lower(): periods} for cluster, periods in covered.items()))
    gaps = []
    for cluster in selection.clusters or covered or [""]:
        periods = covered.get(cluster, [])
        is_current = bool(periods) and (not is_store or periods[-1][1] > now - _USUAL_LAG)
        if asked := _period_asked(selection, periods, now, request.retired_at(cluster), is_current):
            gaps += [Gap(cluster, *gap) for gap in outside(periods, *asked)]
    return gaps


def _period_asked(
    selection: Selection, covered: list[Period], now: datetime, retired_at: datetime | None, is_current: bool
) -> Period | None:
    """Of one cluster. An edge that nobody gave is that of what is covered, if that leaves a period."""
    start, end = selection.start, min(selection.end or now, now, retired_at or now)
    if start:
        may_end_with_records = is_current and not selection.end and start < covered[-1][1]
        return start, covered[-1][1] if may_end_with_records else end
    first = covered[0][0] if covered else None
    if retired_at and not (first and first < retired_at):
        return None
    return first if first and first < end else end - _SECOND, end


def gaps_since_first_record(store: Store, selection: Selection, request: Request) -> list[Gap]:
    """For a report whose period is not yet known. Of the time before its first read, a store has only long jobs."""
    now, gaps = request.passed_until, []
    for cluster, periods in covered_periods(store).items():
        if periods and (not selection.clusters or cluster.lower() in selection.clusters):
            days = (name for name, day in store.manifest.days.items() if name != UNKNOWN_DAY and cluster in day.jobs)
            start = min([periods[0][0], *(midnight(date.fromisoformat(day), UTC) for day in days)])
            end = min(now, request.retired_at(cluster) or now)
            gaps += [Gap(cluster, *gap) for gap in outside(periods, start, end)]
    return gaps


def warn_if_uncovered(records: "Store | Loaded", selection: Selection, request: Request) -> None:
    if selection.start and selection.start > request.clock:
        start = spelt_time(selection.start, request.zone)
        warnings.warn(f"the period begins at {start}, which has not come yet", RowsMissing, stacklevel=1)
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
    selection, now = loaded.selection, loaded.request.passed_until + _SECOND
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
    unread: Coverage = {cluster: [] for listing in loaded.listings for cluster in listing.denied_clusters}
    return combined(unread, *({cluster: [(start, min(end, now))]} for cluster, start, end in periods))


def notes_on_denied_clusters(loaded: "Loaded") -> Iterator[str]:
    for cluster in sorted(cluster for listing in loaded.listings for cluster in listing.denied_clusters):
        retired_at = loaded.request.retired_at(cluster)
        if not retired_at or retired_at > (loaded.selection.start or loaded.now):
            yield (
                f"Any jobs of the deleted cluster {cluster} are left out, since the user has no grant on its tables. "
                "Grant that, or name it in store.retired_clusters."
            )


def notes_on_short_exports(loaded: "Loaded") -> Iterator[str]:
    """Of the times that the store will count as read, though the file has no records in them."""
    extents = _extent_of_files(loaded) if loaded.store else {}
    for cluster, periods in covered_by(loaded).items() if extents else ():
        retired_at = loaded.request.retired_at(cluster)
        for start, end in ((start, min(end, retired_at or end)) for start, end in periods):
            for first, last in outside(extents.get(cluster, []), start, end):
                # The quiet day that an extent allows for has no record either.
                gap = max(start, first - _QUIET_AT_A_FILES_EDGE), min(end, last + _QUIET_AT_A_FILES_EDGE)
                period = f"of {cluster} " * bool(cluster) + from_and_to(*gap, loaded.request.zone)
                yield (
                    f"The input has no record {period}, which the store now takes as read. "
                    "If the export is short, audit a whole one before you bill that time."
                )


def _extent_of_files(loaded: "Loaded") -> Coverage:
    """-S and -E say what a file was exported for, and are believed unless a cluster's records fall far short."""
    files = [file for file in loaded.db.rows(_FILES) if file["earliest"]]
    has_several_clusters = len({file["cluster"] for file in files}) > 1
    clusters = {row["cluster"]: row for row in loaded.db.rows(_CLUSTERS)} if has_several_clusters else {}
    extents = []
    for file in files:
        own = clusters.get(file["cluster"])
        first, last = file["earliest"], file["latest"]
        if own and _is_silent(own, own["first_end"] - (file["first_end"] or last)):
            first = own["first_end"]
        if own and _is_silent(own, last - own["latest"]):
            last = own["latest"]
        extents.append({file["cluster"]: [(first - _QUIET_AT_A_FILES_EDGE, last + _QUIET_AT_A_FILES_EDGE)]})
    return combined(*extents)


def _is_silent(cluster: dict[str, Any], time_without_runs: timedelta) -> bool:
    """A small cluster is often idle, so the time is held against the pace at which its runs ended."""
    busy = max(cluster["latest"] - cluster["first_end"], _QUIET_AT_A_FILES_EDGE)
    jobs_missed = cluster["jobs"] * min(1, time_without_runs / busy)
    return bool(jobs_missed >= _JOBS_THAT_SHOW_A_SILENCE)
