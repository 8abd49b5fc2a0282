"""Stored runs that had not ended when slurmdbd purged them."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

from tresaudit.common import resources
from tresaudit.common.text import counted
from tresaudit.errors import RowsMissing
from tresaudit.loading.conditions import filters_sql
from tresaudit.sources.listing import Listing
from tresaudit.sources.selection import Selection
from tresaudit.store import Store
from tresaudit.workspace import Database

# Such a run ended between when it was last seen and when it was first missed.
_MAY_HAVE_RUN_IN_PERIOD = """check_id = 'open-record-gone' and status in ('new', 'known')
    and coalesce(occurred_at < $end::timestamptz, true) and coalesce(first_seen > $start::timestamptz, true)"""


def find_gone_runs(db: Database, store: Store, selection: Selection, listings: Sequence[Listing]) -> None:
    """Fills `gone_runs`. The listings must be unfiltered."""
    if clusters := [name for listing in listings for name in listing.windows if name in selection.unfinished]:
        stored_jobs = f"with stored_jobs as (from {store.scan(db, 'jobs', store.days_with_unfinished())})"
        db.execute(f"insert into gone_runs {stored_jobs}\n{resources.sql('load/gone_runs')}", clusters=clusters)


def warn_of_gone_runs(db: Database, store: Store, selection: Selection) -> None:
    # A finding has no QOS or raw id, and the account tree is not at hand.
    wanted = replace(selection, qos=(), jobs=(), accounts=() if selection.with_sub_accounts else selection.accounts)
    is_missed = f"{_MAY_HAVE_RUN_IN_PERIOD} and {filters_sql(wanted)}"
    if runs := store.count_findings(db, store.days_with_unfinished, is_missed, start=wanted.start, end=wanted.end):
        warnings.warn(
            f"totals may be too low: the store lacks the end of {counted(runs, 'run')} that slurmdbd no longer has; "
            "see `tresaudit checks open-record-gone`",
            RowsMissing,
            stacklevel=1,
        )
