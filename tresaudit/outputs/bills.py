"""A bill from a store or a source."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from tresaudit.billing.books import Books
from tresaudit.billing.credits import warn_of_stray_credits
from tresaudit.billing.pricing import Bill, price
from tresaudit.billing.rates import dated_rates
from tresaudit.common.periods import EVER
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.ledger.adjustment_doubts import stored_jobs_named, warn_of_doubtful_adjustments
from tresaudit.loading.accounts import warn_of_unknown_accounts, with_sub_accounts
from tresaudit.loading.coverage import warn_if_uncovered, warn_of_unreadable_jobs
from tresaudit.loading.filter_columns import warn_of_missing_columns, warn_of_names_without_jobs
from tresaudit.loading.flaws import warn_of_flaws
from tresaudit.loading.gone import warn_of_gone_runs, warn_of_runs_left_running
from tresaudit.loading.request import Request
from tresaudit.loading.site_tables import SiteTables
from tresaudit.outputs.opening import opened
from tresaudit.outputs.stored_tables import present_store
from tresaudit.sources.selection import Selection
from tresaudit.store import Store
from tresaudit.store.coverage import covered_periods
from tresaudit.workspace import Database

CONFIG_FORGOTTEN = "the last period was closed with rates, credits or adjustments, and none is set now; give --config"


@contextmanager
def opened_bill(request: Request, store: Path | None) -> Iterator[Bill]:
    if request.inputs.selects_by_node:
        raise TresauditError("a bill cannot be selected by node")
    dated_rates(request.config.rate, request.config_zone)  # A misspelt rate is reported before anything is read.
    with ExitStack() as stack:
        with _noting_missing_rows() as missing:
            if store and not request.inputs.names_source:
                stored = Store(store)
                covered = [period for periods in covered_periods(stored).values() for period in periods]
                bill = bill_of_store(stack.enter_context(Database(request.limits)), stored, request)
                if bill.open_periods and lacks_the_config(stored, request):
                    warnings.warn(CONFIG_FORGOTTEN, stacklevel=1)
                for start, end in bill.open_periods:
                    warn_of_poor_exports(bill.db, stored, request, start, end)
            else:
                db, covered = stack.enter_context(opened(request, store, tells_of_names=False)), []
                bill = price(db, request, _selection_of_source(db, request))
                _warn_of_slips(bill, request, lambda: "runs")
        warn_of_stray_credits(bill.db, request, bill.selection, covered)
        warn_of_names_without_jobs(bill.db, bill.selection, lambda: "bill_lines", "of this bill")
        for doubt in bill.doubts():
            warnings.warn(doubt, RowsMissing, stacklevel=1)
        yield replace(bill, may_lack_jobs=bool(missing and bill.open_periods))


def warn_of_poor_exports(db: Database, store: Store, request: Request, start: datetime, end: datetime) -> None:
    """These stop no closing: the flaws are only inferred, and a later correction is carried forward."""
    part = replace(request.selection(request.now), start=start, end=end)
    warn_of_flaws(store.manifest, part, request.zone)
    warn_of_runs_left_running(db, store, part, request)


def lacks_the_config(store: Store, request: Request) -> bool:
    """Without it a bill is in another unit, or takes back the closed periods' adjustments and credits."""
    return store.manifest.was_closed_with_config and not (request.inputs.config or request.config.changes_bills)


def bill_of_store(db: Database, store: Store, request: Request) -> Bill:
    selection = request.selection(request.now)

    def at_one_commit() -> Bill:
        db.models.built.clear()
        commits, books = store.manifest.commits, Books.of(store)
        if books.carry_into(selection.start or EVER[0], selection.end or EVER[1]):
            # A change can have moved a run to another account, or to a time before any closed period.
            present_store(db, store, request, Selection(end=selection.end, jobs=selection.jobs))
            if selection.accounts:
                site = SiteTables(db, request, store)
                warn_of_unknown_accounts(db, with_sub_accounts(selection, site), site, "jobs")
            warn_of_missing_columns(db, selection, False, "jobs")
        else:
            present_store(db, store, request, replace(selection, start=_earliest_needed(db, store, selection)))
        return price(db, request, selection, books) if store.manifest.commits == commits else at_one_commit()

    bill = store.at_one_commit(at_one_commit)
    if bill.open_periods:
        _warn_of_what_is_open(db, store, request, selection, bill)
    return bill


def _warn_of_what_is_open(db: Database, store: Store, request: Request, selection: Selection, bill: Bill) -> None:
    if request.config.adjust:
        warn_of_doubtful_adjustments(db, stored_jobs_named(db, store, request.config.adjust), request)
    warn_of_unreadable_jobs(db, store)
    _warn_of_slips(bill, request, lambda: store.scan(db, "jobs"))
    for start, end in bill.open_periods:
        # Without -S, the time before the first closed period is of what there is.
        if selection.start or not bill.closed or (selection.end and start != EVER[0]):
            part = replace(selection, start=None if start == EVER[0] else start, end=None if end == EVER[1] else end)
            warn_if_uncovered(store, part, request)
        warn_of_gone_runs(db, store, replace(selection, start=start, end=end))


def _warn_of_slips(bill: Bill, request: Request, every_job: Callable[[], str]) -> None:
    for slip in bill.slips_in_config(request.config, every_job):
        warnings.warn(slip, stacklevel=1)


def _earliest_needed(db: Database, store: Store, selection: Selection) -> datetime | None:
    """A correction can make a run last into the period, though its record ends before."""
    if not (start := selection.start):
        return None
    corrections = store.scan(db, "corrections")
    submitted = db.value(f"select min(submit_time) from {corrections} where end_time > $start", start=start)
    return min(start, submitted or start)


def _selection_of_source(db: Database, request: Request) -> Selection:
    """A file has its own "now", from which a time such as `last-month` was worked out."""
    start, end = db.period()
    return replace(request.selection(request.now), start=start, end=end)


@contextmanager
def _noting_missing_rows() -> Iterator[list[Warning]]:
    missing: list[Warning] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield missing
    for each in caught or ():
        if isinstance(each.message, RowsMissing):
            missing.append(each.message)
        warnings.warn(each.message, stacklevel=1)
