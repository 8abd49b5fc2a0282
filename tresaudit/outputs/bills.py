"""A bill from a store or a source, and the closing of a period."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from tresaudit import schema
from tresaudit.billing.books import Books, freeze
from tresaudit.billing.pricing import Bill, price, spelt_period, spelt_time
from tresaudit.billing.rates import dated_rates
from tresaudit.common.text import identifier
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.ledger.adjusting import doubtful_adjustments, stored_jobs_named
from tresaudit.loading.accounts import warn_of_unknown_accounts, with_sub_accounts
from tresaudit.loading.coverage import warn_if_uncovered, warn_of_unreadable_jobs
from tresaudit.loading.flaws import warn_of_flaws
from tresaudit.loading.gone import warn_of_gone_runs
from tresaudit.loading.request import Request
from tresaudit.loading.site_tables import SiteTables
from tresaudit.outputs.tables import opened, present_store
from tresaudit.site.account_tree import EVER
from tresaudit.sources.selection import Selection
from tresaudit.store import Store, writing
from tresaudit.workspace import Database


@contextmanager
def opened_bill(request: Request, store: Path | None) -> Iterator[Bill]:
    if request.inputs.include or request.inputs.exclude:
        raise TresauditError("a bill cannot be selected by node")
    dated_rates(request.config.rate, request.config_zone)  # A misspelt rate is reported before anything is read.
    with ExitStack() as stack:
        with _noting_missing_rows() as missing:
            if store and not request.inputs.names_source:
                stored = Store(store)
                bill = _from_store(stack.enter_context(Database(request.limits)), stored, request)
                for start, end in bill.open_periods:
                    part = replace(request.selection(request.now), start=start, end=end)
                    warn_of_flaws(stored.manifest, part, request.zone)
            else:
                db = stack.enter_context(opened(request, store))
                bill = price(db, request, _selection_of_source(db, request))
        for doubt in bill.doubts():
            warnings.warn(doubt, RowsMissing, stacklevel=1)
        yield replace(bill, may_lack_jobs=bool(missing and bill.open_periods))


def close_period(request: Request, store: Path | None) -> str:
    """Returns what was done. Closing a period again changes nothing."""
    selection, zone = request.selection(request.now), request.zone
    start, end = selection.start, selection.end
    if not store or request.inputs.names_source or not start or not end:
        raise TresauditError("--close needs --store, and the period with -S and -E")
    if selection.is_filtered or selection.clusters or any(request.inputs.node_filters):
        raise TresauditError("--close freezes the period for everyone; leave out the other selections")
    if end > min(request.now, request.clock):
        raise TresauditError(f"the period cannot be closed before it has ended, at {spelt_time(end, zone)}")
    Store(store)
    with writing(store) as transaction, Database(request.limits) as db:
        for period in Books.of(transaction.store).periods:
            if (period.start, period.end) == (start, end):
                return f"{spelt_period(period, zone)} was closed on {period.closed_at.astimezone(zone):%Y-%m-%d}."
            if period.start < end and period.end > start:
                raise TresauditError(f"the period overlaps {spelt_period(period, zone)}, which is closed")
        try:
            with warnings.catch_warnings(action="error", category=RowsMissing):
                bill = _from_store(db, transaction.store, request)
        except RowsMissing as missing:
            raise TresauditError(f"nothing was closed, because {missing}") from missing
        # A flaw is only inferred, and what a sound export changes will be carried.
        warn_of_flaws(transaction.store.manifest, selection, zone)
        db.execute("create table closing_lines as from bill_lines")
        if unmatched := db.value("select min(job_id) from closing_lines where unit is null"):
            raise TresauditError(f"nothing was closed, because no rate matches job {unmatched}; add one, if only of 0")
        if qos := db.value("select min(coalesce(qos, '(none)')) from closing_lines where lacks_factor"):
            warnings.warn(f"the period is closed with a usage_factor of 1 for QOS {qos}, which has none", stacklevel=1)
        columns = ", ".join(map(identifier, schema.TABLES["closed_charges"].names[1:]))
        lines = db.table(f"select $start as period_start, {columns} from closing_lines order by run_id", start=start)
        # The next bill prices this period again, and must not need the same --sacctmgr files for that.
        SiteTables(db, request, transaction.store).keep(transaction)
        freeze(transaction, start, end, request.clock, bill.rates, lines)
    return f"{spelt_time(start, zone)} to {spelt_time(end, zone)} is now closed."


def _from_store(db: Database, store: Store, request: Request) -> Bill:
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
        else:
            present_store(db, store, request, replace(selection, start=_earliest_needed(db, store, selection)))
        return price(db, request, selection, books) if store.manifest.commits == commits else at_one_commit()

    bill = store.at_one_commit(at_one_commit)
    if request.config.adjust and bill.open_periods:
        for doubt in doubtful_adjustments(db, stored_jobs_named(db, store, request.config.adjust), request):
            warnings.warn(doubt, stacklevel=1)
    if bill.open_periods:
        warn_of_unreadable_jobs(db, store)
    for start, end in bill.open_periods:
        if selection.start or not bill.closed:
            part = replace(selection, start=selection.start and start, end=None if end == EVER[1] else end)
            warn_if_uncovered(store, part, request)
        warn_of_gone_runs(db, store, replace(selection, start=start, end=end))
    return bill


def _earliest_needed(db: Database, store: Store, selection: Selection) -> datetime | None:
    """A correction can make a run last into the period, though its record ends before."""
    if not (start := selection.start):
        return None
    corrections = store.scan(db, "corrections")
    submitted = db.value(f"select min(submit_time) from {corrections} where end_time > $start", start=start)
    return min(start, submitted or start)


def _selection_of_source(db: Database, request: Request) -> Selection:
    """A file has its own "now", from which a time such as `last-month` was worked out."""
    start, end = (db.value(f"select getvariable('period_{edge}')") for edge in ("start", "end"))
    return replace(request.selection(request.now), start=start, end=end)


@contextmanager
def _noting_missing_rows() -> Iterator[list[Warning]]:
    missing: list[Warning] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield missing
    for each in caught or ():
        missing += [each.message] if isinstance(each.message, RowsMissing) else []
        warnings.warn(each.message, stacklevel=1)
