"""What an audit or `report` writes besides its output, and for which period."""

import os
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from tresaudit.audit import Audit
from tresaudit.common import files
from tresaudit.common.text import literal
from tresaudit.errors import TresauditError
from tresaudit.loading.coverage import gaps_since_first_read, uncovered, warn_if_uncovered
from tresaudit.loading.flaws import flaws_in_words
from tresaudit.loading.future import latest_credible
from tresaudit.loading.request import Request
from tresaudit.outputs.report_scope import scope_of
from tresaudit.outputs.tables import present_store
from tresaudit.report.content import Row, Scope
from tresaudit.report.faults import cover_findings
from tresaudit.sources.selection import Selection
from tresaudit.store import UNKNOWN_DAY, Store
from tresaudit.store.layout import REPORT
from tresaudit.store.locking import owner_of
from tresaudit.store.manifest import File
from tresaudit.workspace import Database

STORE_REPORT = REPORT
RECENT = timedelta(days=30)
_READABLE_BY_ALL = 0o644


def require_writable(option: str, path: Path | None, request: Request, store: Path | None = None) -> None:
    """Fails before the long work. The store's own folder may be yet to be made."""
    if path is None:
        return
    inputs = request.inputs
    given = (*inputs.files, *inputs.scontrol, *inputs.sacctmgr, inputs.config, inputs.expect, inputs.hostfile)
    if path.is_dir():
        raise TresauditError(f"{option}: {path} is a folder; give a file's name")
    if path.is_file() and any(other and other.exists() and path.samefile(other) for other in given):
        raise TresauditError(f"{option}: {path} is also an input; give another name")
    if not path.parent.is_dir():
        if not (store and path.parent.resolve() == store.resolve()):
            raise TresauditError(f"{option}: there is no folder {path.parent}; make it first")
    elif not os.access(path if path.exists() and not path.is_file() else path.parent, os.W_OK):
        raise TresauditError(f"{option}: {path.parent} is not writable; give this option a file in another folder")


def publish(audit: Audit, html: Path | None = None, metrics: Path | None = None, anonymize: bool = False) -> None:
    """Needs `tables.present_audit` to have run. The metrics come last, since they say that the run succeeded."""
    if store := audit.loaded.store:
        with audit.db.in_schema("of_store") as db:
            _write_store_report(db, store, audit.loaded.request, store.path / STORE_REPORT, Selection(), anonymize)
    if html:
        _write_audit_report(audit, html, anonymize)
    if metrics:
        from tresaudit.report.metrics import render_metrics

        earlier = metrics.read_text(errors="replace") if metrics.is_file() else ""
        text = render_metrics(audit.db, audit.summary, audit.checks, _windows(audit), _has_live_windows(audit), earlier)
        files.write_whole(metrics, text, _READABLE_BY_ALL, _owner_for(metrics, store))


def write_store_report(
    store: Store, request: Request, path: Path, selection: Selection | None = None, anonymize: bool = False
) -> None:
    """Without a selection it is the request's, and without a period the report is of the store's recent state."""
    with Database(request.limits) as db:
        _write_store_report(db, store, request, path, selection, anonymize)


def _write_store_report(
    db: Database, store: Store, request: Request, path: Path, selection: Selection | None, anonymize: bool
) -> None:
    is_whole = selection is not None
    request = _without_node_filters(request) if is_whole else request
    selection = selection or request.selection(request.now)
    warn_if_uncovered(store, selection, request)
    scope = scope_of(request, selection, store, store.manifest.last_summary, anonymize)
    scope = replace(scope, gaps=uncovered(store, selection, request))
    is_recent = not (selection.start or selection.end or selection.jobs)
    if is_recent:
        scope = replace(scope, gaps=gaps_since_first_read(store, selection, request))
        selection = replace(selection, start=_recent_start(store, request))
    scope = replace(scope, notes=[*flaws_in_words(store.manifest, selection, request.zone), *scope.notes])
    db.expect_rows(sum(file.rows or 0 for file in store.manifest.files.values()))
    happened, bounds = "coalesce(occurred_at, first_seen)", ((selection.start, ">="), (selection.end, "<"))
    tests = [f"{happened} {test} {literal(bound.isoformat())}" for bound, test in bounds if bound]

    # No model is built in between, since it would keep the rows of this first presentation.
    present_store(db, store, request, replace(selection, start=None, end=None), anonymize, findings_only=True)
    db.execute("alter view findings rename to findings_of_any_time")
    first_day = _first_day_with_findings(store, selection.start)
    cover_findings(db, "findings_of_any_time", " and ".join(tests or ["true"]), is_recent, first_day)
    present_store(db, store, request, selection, anonymize)
    scope = replace(scope, checks=store.manifest.last_checks, start=selection.start, is_recent=is_recent)
    _write(db, replace(scope, is_of_store=True), request, selection, path, store)


def _first_day_with_findings(store: Store, start: datetime | None) -> str:
    """No run that was submitted before it has a finding that is new, or that happened from `start` on."""

    def may_have_one(file: File) -> bool:
        return file.new_findings != 0 or not start or not file.last_occurred or file.last_occurred >= start

    return min(set(store.days("findings", may_have_one)) - {UNKNOWN_DAY}, default="infinity")


def _without_node_filters(request: Request) -> Request:
    return replace(request, inputs=replace(request.inputs, include=(), exclude=()))


def _recent_start(store: Store, request: Request) -> datetime | None:
    """30 days before the latest record, or the last audit's own start if that adds little more than it read."""
    manifest, last = store.manifest, store.manifest.last_summary
    latest = [time for time in manifest.latest.values() if time <= latest_credible(request.as_of)]
    if not latest:
        return None
    start = max(latest) - RECENT
    if last and last.period_start and last.period_start < start:
        first_day, last_day = last.period_start.date().isoformat(), start.date().isoformat()
        days = (day for name, day in manifest.days.items() if name != UNKNOWN_DAY and first_day <= name <= last_day)
        if sum(sum(day.jobs.values()) for day in days) <= 2 * last.jobs:
            return last.period_start
    return start


def _write_audit_report(audit: Audit, path: Path, anonymize: bool) -> None:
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
    is_priced = request.config.rate and not scope.is_anonymized and not any(request.inputs.node_filters)
    page = render_report(db, scope, lambda *period: _read_bill(db, request, selection, *period) if is_priced else None)
    files.write_whole(path, page, owner=_owner_for(path, store))


def _read_bill(
    db: Database, request: Request, selection: Selection, start: datetime | None, end: datetime | None
) -> Row:
    """A rate that cannot be used is told on the page, which the nightly audit must still write."""
    from tresaudit.billing.credits import days_touched
    from tresaudit.billing.pricing import price

    try:
        bill = price(db, request, selection, credited=days_touched(start, end, request.config_zone))
        totals = [total for total in bill.totals() if total["unit"]]
        accounts = bill.rows("account").read_all().to_pylist()
        return {"totals": totals, "accounts": accounts, "unpriced": bill.unpriced(), "doubts": bill.doubts()}
    except TresauditError as error:
        return {"totals": [], "accounts": [], "unpriced": 0, "doubts": [f"nothing could be priced: {error}"]}


def _owner_for(path: Path, store: Store | None) -> files.Owner | None:
    return owner_of(store.path) if store and path.parent.resolve() == store.path.resolve() else None


def _has_live_windows(audit: Audit) -> bool:
    return bool(audit.loaded.windows and not audit.loaded.selection.jobs)


def _windows(audit: Audit) -> dict[str, tuple[datetime, datetime]]:
    """The period that was read of each cluster; an empty name stands for none."""
    summary = audit.summary
    if _has_live_windows(audit):
        return audit.loaded.windows
    if summary.period_start and summary.period_end:
        return dict.fromkeys(summary.clusters or [""], (summary.period_start, summary.period_end))
    return {}
