"""Opens a store or a source for a command that reads it, and warns of what its tables lack."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tresaudit.common.text import counted
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.ledger.adjustment_doubts import stored_jobs_named, warn_of_doubtful_adjustments
from tresaudit.loading.conditions import happened_sql
from tresaudit.loading.coverage import notes_on_denied_clusters, warn_if_uncovered
from tresaudit.loading.filter_columns import warn_of_names_without_jobs
from tresaudit.loading.request import Request
from tresaudit.outputs.audit_tables import present_audit
from tresaudit.outputs.stored_tables import present_store, warn_of_names_not_stored
from tresaudit.store import Store
from tresaudit.workspace import Database

if TYPE_CHECKING:
    from tresaudit.audit import Audit


@contextmanager
def opened(
    request: Request,
    store: Path | None,
    anonymize: bool = False,
    with_findings: bool = True,
    tells_of_names: bool = True,
    with_steps: bool = True,
) -> Iterator[Database]:
    """The store's tables; or without one the source's, which are checked only if findings are wanted."""
    if store and request.inputs.names_source:
        raise TresauditError("give either --store or a source; `tresaudit audit` puts a source into a store")
    if store:
        with Database(request.limits) as db:
            stored, selection = Store(store), request.selection(request.now)
            present_store(db, stored, request, selection, anonymize, with_steps)
            warn_if_uncovered(stored, selection, request)
            if tells_of_names:
                warn_of_names_not_stored(db, stored, selection)
            if with_findings and request.config.adjust:
                warn_of_doubtful_adjustments(db, stored_jobs_named(db, stored, request.config.adjust), request)
            yield db
        return
    from tresaudit.audit import auditing

    with auditing(request, run_the_checks=with_findings) as audit:
        present_audit(audit, anonymize)
        _tell_of_missing_rows(audit, anonymize)
        warn_if_uncovered(audit.loaded, audit.loaded.selection, request)
        if tells_of_names:
            warn_of_names_without_jobs(audit.db, audit.loaded.selection, lambda: "job_rows", "that was read")
        if with_findings and request.config.adjust and request.inputs.files:
            warn_of_doubtful_adjustments(audit.db, "from runs", request)
        yield audit.db


def _tell_of_missing_rows(audit: "Audit", anonymize: bool) -> None:
    if rejected := audit.summary.rows_rejected:
        (first,) = audit.db.rows("from problems where rejected order by seq limit 1")
        example = f"line {first['line']}" if anonymize else "{file}, line {line}: {reason}".format(**first)
        warnings.warn(f"{counted(rejected, 'row')} could not be read, such as {example}", RowsMissing, stacklevel=1)
    if audit.summary.hidden:
        warnings.warn(audit.summary.hidden, RowsMissing, stacklevel=1)
    doubts = [doubt for listing in audit.loaded.listings for doubt in listing.doubts]
    for doubt in (*doubts, *notes_on_denied_clusters(audit.loaded)):
        warnings.warn(doubt, RowsMissing, stacklevel=1)


def keep_findings_of_period(db: Database, request: Request) -> None:
    """For a source, whose audit has the findings of every run that overlaps the period: months would not add up.

    Unlike in a store, one without a time stays, since it is about the very rows that were read.
    """
    if request.inputs.starttime or request.inputs.endtime:
        db.execute("alter view findings rename to findings_of_runs")
        db.create_view("findings", f"from findings_of_runs where occurred_at is null or {happened_sql(*db.period())}")
