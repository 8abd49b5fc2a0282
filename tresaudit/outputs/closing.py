"""Freezes a period's bill, if nothing shows that it would be wrong."""

import warnings
from datetime import datetime, tzinfo
from pathlib import Path

from tresaudit import schema
from tresaudit.billing.books import Books, freeze
from tresaudit.billing.pricing import spelt_period
from tresaudit.billing.rates import hidden_rates
from tresaudit.common.periods import from_and_to, outside, spelt_time
from tresaudit.common.text import identifier
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.loading.request import Request
from tresaudit.loading.site_tables import SiteTables
from tresaudit.outputs.bills import CONFIG_FORGOTTEN, bill_of_store, lacks_the_config, warn_of_poor_exports
from tresaudit.store import require_store, writing
from tresaudit.workspace import Database


def close_period(request: Request, store: Path | None) -> str:
    """Returns what was done. Closing a period again changes nothing."""
    selection, zone = request.selection(request.now), request.zone
    start, end = selection.start, selection.end
    if not store or request.inputs.names_source or not start or not end:
        raise TresauditError("--close needs --store, and the period with -S and -E")
    if selection.is_filtered or selection.clusters or request.inputs.selects_by_node:
        raise TresauditError("--close freezes the period for everyone; leave out the other selections")
    if end > request.passed_until:
        raise TresauditError(f"the period cannot be closed before it has ended, at {spelt_time(end, zone)}")
    require_store(store)
    with writing(store) as transaction, Database(request.limits) as db:
        books = Books.of(transaction.store)
        for period in books.periods:
            if (period.start, period.end) == (start, end):
                return f"{spelt_period(period, zone)} was closed on {period.closed_at.astimezone(zone):%Y-%m-%d}."
            if period.start < end and period.end > start:
                raise TresauditError(f"the period overlaps {spelt_period(period, zone)}, which is closed")
        if lacks_the_config(transaction.store, request):
            raise TresauditError(f"nothing was closed, because {CONFIG_FORGOTTEN}")
        try:
            with warnings.catch_warnings(action="error", category=RowsMissing):
                bill = bill_of_store(db, transaction.store, request)
        except RowsMissing as missing:
            raise TresauditError(f"nothing was closed, because {missing}") from missing
        if hidden := next(hidden_rates(bill.rates, bill.open_periods), None):
            raise TresauditError(f"nothing was closed, because {hidden}")
        warn_of_poor_exports(db, transaction.store, request, start, end)
        db.execute("create table closing_lines as from bill_lines")
        if unmatched := db.value("select min(job_id) from closing_lines where unit is null"):
            raise TresauditError(f"nothing was closed, because no rate matches job {unmatched}; add one, if only of 0")
        if qos := db.value("select min(coalesce(qos, '(none)')) from closing_lines where lacks_factor"):
            warnings.warn(f"the period is closed with a usage_factor of 1 for QOS {qos}, which has none", stacklevel=1)
        for doubt in bill.doubts_of_open_periods():
            warnings.warn(doubt, stacklevel=1)
        columns = ", ".join(map(identifier, schema.TABLES["closed_charges"].names[1:]))
        lines = db.table(f"select $start as period_start, {columns} from closing_lines order by run_id", start=start)
        # The next bill prices this period again, and must not need the same --sacctmgr files for that.
        SiteTables(db, request, transaction.store).keep(transaction)
        transaction.store.manifest.was_closed_with_config = request.config.changes_bills
        freeze(transaction, start, end, request.clock, bill.rates, lines)
    _tell_of_time_left_open(books, start, end, zone)
    return f"{spelt_time(start, zone)} to {spelt_time(end, zone)} is now closed."


def _tell_of_time_left_open(books: Books, start: datetime, end: datetime, zone: tzinfo) -> None:
    """-E is exclusive, so `-E 2026-10-31` leaves a day that no later month's bill has."""
    closed = sorted([(start, end), *((period.start, period.end) for period in books.periods)])
    for first, last in outside(closed, closed[0][0], closed[-1][1]):
        if last == start or first == end:
            warnings.warn(f"no closed period has the time {from_and_to(first, last, zone)}", stacklevel=1)
