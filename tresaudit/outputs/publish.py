"""What an audit writes besides its output."""

from datetime import datetime
from pathlib import Path

from tresaudit.audit import Audit
from tresaudit.common import files
from tresaudit.outputs.destinations import owner_for
from tresaudit.outputs.reports import renew_store_report, write_audit_report

_READABLE_BY_ALL = 0o644


def publish(audit: Audit, html: Path | None = None, metrics: Path | None = None, anonymize: bool = False) -> None:
    """Needs `present_audit` to have run. The metrics come last, since they say that the run succeeded."""
    if store := audit.loaded.store:
        with audit.db.in_schema("of_store") as db:
            renew_store_report(db, store, audit.loaded.request, anonymize)
    if html:
        write_audit_report(audit, html, anonymize)
    if metrics:
        from tresaudit.report.metrics import render_metrics

        earlier = metrics.read_text(errors="replace") if metrics.is_file() else ""
        text = render_metrics(audit.db, audit.summary, audit.checks, _windows(audit), _has_live_windows(audit), earlier)
        files.write_whole(metrics, text, _READABLE_BY_ALL, owner_for(metrics, store))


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
