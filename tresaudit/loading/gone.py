"""Stored runs whose end never came: slurmdbd purged them, or later exports left them out."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from tresaudit.common import resources
from tresaudit.common.text import counted
from tresaudit.errors import RowsMissing
from tresaudit.loading.conditions import filters_sql
from tresaudit.loading.request import Request
from tresaudit.sources.listing import Listing
from tresaudit.sources.selection import Selection
from tresaudit.store import Store
from tresaudit.store.coverage import covered_periods
from tresaudit.workspace import Database

# Such a run ended between when it was last seen and when it was first missed.
_MAY_HAVE_RUN_IN_PERIOD = """check_id = 'open-record-gone' and status in ('new', 'known')
    and coalesce(occurred_at < $end::timestamptz, true) and coalesce(first_seen > $start::timestamptz, true)"""
# -E is often the end of the day on which the export was made.
_EXPORTS_LEEWAY = timedelta(days=1)


def find_gone_runs(db: Database, store: Store, selection: Selection, listings: Sequence[Listing]) -> None:
    """Fills `gone_runs`. The listings must be unfiltered."""
    if clusters := [name for listing in listings for name in listing.windows if name in selection.unfinished]:
        stored_jobs = f"with stored_jobs as (from {store.scan(db, 'jobs', store.days_with_unfinished())})"
        db.execute(f"insert into gone_runs {stored_jobs}\n{resources.sql('load/gone_runs')}", clusters=clusters)


def warn_of_gone_runs(db: Database, store: Store, selection: Selection) -> None:
    wanted = replace(_without_tree(selection), qos=(), jobs=())  # A finding has no QOS or raw id.
    is_missed = f"{_MAY_HAVE_RUN_IN_PERIOD} and {filters_sql(wanted)}"
    if runs := store.count_findings(db, store.days_with_unfinished, is_missed, start=wanted.start, end=wanted.end):
        warnings.warn(
            f"totals may be too low: the store lacks the end of {counted(runs, 'run')} that slurmdbd no longer has; "
            "see `tresaudit checks open-record-gone`",
            RowsMissing,
            stacklevel=1,
        )


def warn_of_runs_left_running(db: Database, store: Store, selection: Selection, request: Request) -> None:
    """A whole export lists every run that is going on, so the next one should have had these."""

    def last_seen() -> list[dict[str, Any]]:
        if not (days := store.days_with_unfinished()):
            return []
        settled = (each.covers_sql(request.config_zone) for each in request.config.adjust if each.hours is not None)
        tests = [filters_sql(_without_tree(selection)), *(f"({each}) is not true" for each in settled)]
        jobs = f"from {store.scan(db, 'jobs', days)} where {' and '.join(tests)}"
        sql = f"with stored_jobs as ({jobs})\n{resources.sql('load/runs_left_running')}"
        return db.rows(sql, start=selection.start, end=selection.end)

    seen, covered = store.at_one_commit(last_seen), covered_periods(store)
    left = [
        each
        for each in seen
        if any(start <= each["seen_at"] < end - _EXPORTS_LEEWAY for start, end in covered.get(each["cluster"], []))
    ]
    if left:
        warnings.warn(
            f"totals may be too low: later exports lack the end of {counted(sum(each['runs'] for each in left), 'run')}"
            f", such as job {left[0]['example']}, which counts only until "
            f"{left[0]['seen_at'].astimezone(request.zone):%Y-%m-%d %H:%M}; "
            "audit an export of them, made with -D, or [[adjust]] their hours",
            RowsMissing,
            stacklevel=1,
        )


def _without_tree(selection: Selection) -> Selection:
    """The account tree is not at hand, so any account may be below the selected ones."""
    return replace(selection, accounts=()) if selection.with_sub_accounts else selection
