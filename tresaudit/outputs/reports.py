"""Writes the report of an audit or of a store, and decides its period."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from tresaudit.audit import Audit
from tresaudit.common import files
from tresaudit.errors import TresauditError
from tresaudit.loading.conditions import happened_sql
from tresaudit.loading.coverage import gaps_since_first_record, uncovered, warn_if_uncovered
from tresaudit.loading.flaws import flaws_in_words
from tresaudit.loading.future import latest_credible
from tresaudit.loading.request import Request
from tresaudit.outputs.destinations import owner_for
from tresaudit.outputs.report_scope import scope_of
from tresaudit.outputs.stored_tables import present_findings_of_any_time, present_store, warn_of_names_not_stored
from tresaudit.report.content import Row, Scope
from tresaudit.report.faults import cover_findings
from tresaudit.sources.selection import Selection
from tresaudit.store import UNKNOWN_DAY, Store
from tresaudit.store.layout import REPORT
from tresaudit.store.manifest import File
from tresaudit.workspace import Database

_RECENT = timedelta(days=30)


def write_store_report(store: Store, request: Request, path: Path, anonymize: bool = False) -> None:
    """Of the request's selection."""
    with Database(request.limits) as db:
        _write_of_store(db, store, request, request.selection(request.now), path, anonymize)


def renew_store_report(db: Database, store: Store, request: Request, anonymize: bool = False) -> None:
    """The store's own report is of all its jobs, whatever the request selects."""
    on_any_node = replace(request, inputs=replace(request.inputs, include=(), exclude=()))
    _write_of_store(db, store, on_any_node, Selection(), store.path / REPORT, anonymize)


def _write_of_store(
    db: Database, store: Store, request: Request, asked: Selection, path: Path, anonymize: bool
) -> None:
    """Without a period or a job, the report is of the store's recent state."""
    warn_if_uncovered(store, asked, request)
    is_recent = not (asked.start or asked.end or asked.jobs)
    selection = replace(asked, start=_recent_start(store, request)) if is_recent else asked
    scope = scope_of(request, asked, store, store.manifest.last_summary, anonymize)
    scope = replace(
        scope,
        checks=store.manifest.last_checks,
        gaps=gaps_since_first_record(store, asked, request) if is_recent else uncovered(store, asked, request),
        notes=[*flaws_in_words(store.manifest, selection, request.zone), *scope.notes],
        start=selection.start,
        is_recent=is_recent,
        is_of_store=True,
    )
    db.expect_rows(sum(file.rows or 0 for file in store.manifest.files.values()))
    present_store(db, store, request, selection, anonymize)
    warn_of_names_not_stored(db, store, selection)
    present_findings_of_any_time(db, store, request, selection, anonymize)
    is_in_period = happened_sql(selection.start, selection.end)
    first_day = _first_day_with_findings(store, selection.start)
    cover_findings(db, "findings_of_any_time", is_in_period, is_recent, first_day)
    _write(db, scope, request, selection, path, store)


def _first_day_with_findings(store: Store, start: datetime | None) -> str:
    """No run that was submitted before it has a finding that is new, or that happened from `start` on."""

    def may_have_one(file: File) -> bool:
        return file.new_findings != 0 or not start or not file.last_occurred or file.last_occurred >= start

    return min(set(store.days("findings", may_have_one)) - {UNKNOWN_DAY}, default="infinity")


def _recent_start(store: Store, request: Request) -> datetime | None:
    """30 days before the latest record. It is earlier after an audit that read at least half of the jobs before."""
    manifest, last = store.manifest, store.manifest.last_summary
    latest = [time for time in manifest.latest.values() if time <= latest_credible(request.as_of)]
    if not latest:
        return None
    start = max(latest) - _RECENT
    if last and last.period_start and last.period_start < start:
        first_day, last_day = last.period_start.date().isoformat(), start.date().isoformat()
        days = (day for name, day in manifest.days.items() if name != UNKNOWN_DAY and first_day <= name <= last_day)
        if sum(sum(day.jobs.values()) for day in days) <= 2 * last.jobs:
            return last.period_start
    return start


def write_audit_report(audit: Audit, path: Path, anonymize: bool) -> None:
    loaded, summary, selection = audit.loaded, audit.summary, audit.loaded.selection
    if loaded.windows and not selection.jobs:
        selection = replace(selection, start=summary.period_start, end=summary.period_end)
    scope = scope_of(loaded.request, selection, loaded.store, summary, anonymize)
    scope = replace(scope, checks=audit.checks, gaps=uncovered(loaded, selection, loaded.request))
    cover_findings(audit.db, "findings")
    _write(audit.db, scope, loaded.request, selection, path, loaded.store)


def _write(db: Database, scope: Scope, request: Request, selection: Selection, path: Path, store: Store | None) -> None:
    from tresaudit.report.page import render_report

    # Rates select by real names, and price whole runs on any node.
    is_priced = request.config.rate and not scope.is_anonymized and not request.inputs.selects_by_node
    read_bill = partial(_read_bill, db, request, selection, store)
    page = render_report(db, scope, lambda *period: read_bill(*period) if is_priced else None)
    files.write_whole(path, page, owner=owner_for(path, store))


def _read_bill(
    db: Database,
    request: Request,
    selection: Selection,
    store: Store | None,
    start: datetime | None,
    end: datetime | None,
) -> Row:
    """A rate that cannot be used is told on the page, which the nightly audit must still write."""
    from tresaudit.billing.credits import days_touched
    from tresaudit.billing.pricing import price

    try:
        bill = price(db, request, selection, credited=days_touched(start, end, request.config_zone))
        totals = [total for total in bill.totals() if total["unit"]]
        accounts = bill.rows("account").read_all().to_pylist()
        slips = bill.slips_in_config(request.config, lambda: store.scan(db, "jobs") if store else "runs")
        doubts = [*bill.doubts(), *slips]
        return {"totals": totals, "accounts": accounts, "unpriced": bill.unpriced(), "doubts": doubts}
    except TresauditError as error:
        return {"totals": [], "accounts": [], "unpriced": 0, "doubts": [f"nothing could be priced: {error}"]}
