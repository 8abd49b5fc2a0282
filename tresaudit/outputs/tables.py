"""The tables as queries, reports and the API see them: of a store or of an audit, selected, perhaps anonymized."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from tresaudit import schema
from tresaudit.common.text import counted, literal
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.ledger.adjusting import (
    doubtful_adjustments,
    register_weights,
    stored_corrections,
    stored_jobs_named,
    with_adjustments,
)
from tresaudit.loading.accounts import warn_of_unknown_accounts, with_sub_accounts
from tresaudit.loading.conditions import billed_sql, filters_sql, period_sql
from tresaudit.loading.coverage import warn_if_uncovered
from tresaudit.loading.filter_columns import warn_of_missing_columns
from tresaudit.loading.request import Request
from tresaudit.loading.site_tables import SiteTables
from tresaudit.outputs.anonymize import create_pseudonyms, pseudonym_columns
from tresaudit.outputs.capacity import offer_capacity, offer_cluster_runs
from tresaudit.schema.bills import CLOSED, CLOSED_CHARGES
from tresaudit.schema.declaring import Table
from tresaudit.sources.sacctmgr import KINDS
from tresaudit.sources.selection import Selection
from tresaudit.store import UNKNOWN_DAY, Store
from tresaudit.store.layout import MANIFEST
from tresaudit.workspace import Database
from tresaudit.workspace.models import Supply

if TYPE_CHECKING:
    from tresaudit.audit import Audit
    from tresaudit.loading.descriptions import Described

_EVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


@contextmanager
def opened(
    request: Request, store: Path | None, anonymize: bool = False, with_findings: bool = True
) -> Iterator[Database]:
    """The store's tables; or without one the source's, which are checked only if findings are wanted."""
    if store and request.inputs.names_source:
        raise TresauditError("give either --store or a source; `tresaudit audit` puts a source into a store")
    if store:
        with Database(request.limits) as db:
            stored, selection = Store(store), request.selection(request.now)
            present_store(db, stored, request, selection, anonymize)
            warn_if_uncovered(stored, selection, request)
            if with_findings and request.config.adjust:
                _tell_of_adjustments(db, stored_jobs_named(db, stored, request.config.adjust), request)
            yield db
        return
    from tresaudit.audit import auditing

    with auditing(request, run_the_checks=with_findings) as audit:
        present_audit(audit, anonymize)
        _tell_of_missing_rows(audit, anonymize)
        warn_if_uncovered(audit.loaded, audit.loaded.selection, request)
        if with_findings and request.config.adjust and request.inputs.files:
            _tell_of_adjustments(audit.db, "from runs", request)
        yield audit.db


def _tell_of_adjustments(db: Database, every_job: str, request: Request) -> None:
    for doubt in doubtful_adjustments(db, every_job, request):
        warnings.warn(doubt, stacklevel=1)


def present_store(
    db: Database,
    store: Store,
    request: Request,
    selection: Selection,
    anonymize: bool = False,
    findings_only: bool = False,
) -> None:
    """With `findings_only`, no day of jobs or steps is opened unless the selection of findings needs it."""

    def at_one_commit() -> tuple[SiteTables, dict[str, str]]:
        site = SiteTables(db, request, store)
        return site, _stored_rows(db, store, request, with_sub_accounts(selection, site), site, findings_only)

    site, sources = store.at_one_commit(at_one_commit)
    if not store.manifest.files:
        store.warn_of({MANIFEST: f"no audit of {store.path} has finished, so nothing is known of any job"})
    if request.config.adjust and not findings_only:
        register_weights(db, request, store)
        sources["corrections"] = with_adjustments(db, sources["jobs"], sources["corrections"], request, anonymize)
    _present(db, sources, request, selection, store, anonymize)
    _offer_site_tables(db, site, anonymize)
    offer_capacity(db, store, partial(_described, request))
    _offer_closed_tables(db, store, selection, anonymize)


def _stored_rows(
    db: Database, store: Store, request: Request, selection: Selection, site: SiteTables, findings_only: bool
) -> dict[str, str]:
    """A finding is in the period if it happened in it."""
    days, has_period = _days_of(store, selection), bool(selection.start or selection.end)
    by_node = bool(request.inputs.include or request.inputs.exclude)
    by_run = by_node or bool(selection.qos)  # Steps and findings have no QOS of their own.
    if findings_only and not (by_run or selection.jobs):
        days = set()
    in_period, wanted = period_sql(selection.start, selection.end), filters_sql(replace(selection, qos=()))
    runs = store.scan(db, "jobs", days)
    if not findings_only:
        warn_of_unknown_accounts(db, selection, site, runs)
        warn_of_missing_columns(db, selection, by_node, runs)
    offer_cluster_runs(db, f"{runs} where {in_period}", filters_sql(selection))
    jobs = f"from {runs} where {in_period} and {filters_sql(selection)}"
    if by_node:
        jobs += f" and node_list in (select unnest({_node_lists_kept(db, jobs, request)}::varchar[]))"
    of_jobs = f"run_id in (select run_id {jobs})"
    steps = [wanted, *([f"({of_jobs} or submit_time is null and {in_period})"] if has_period else [])]
    findings = [of_jobs if selection.jobs else wanted]
    for bound, test in (selection.start, ">="), (selection.end, "<"):
        findings += [f"coalesce(occurred_at, first_seen) {test} {literal(bound.isoformat())}"] if bound else []
    on_nodes = [of_jobs] if by_run else []
    return {
        "jobs": jobs,
        "steps": f"from {store.scan(db, 'steps', days)} where {' and '.join(steps + on_nodes)}",
        "findings": f"from {store.scan(db, 'findings', days if selection.jobs else None)}"
        f" where {' and '.join(findings + on_nodes)}",
        "corrections": f"from ({stored_corrections(db, store, days)}) where {of_jobs}",
        "repairs": f"from {store.scan(db, 'repairs', days)} where {of_jobs}",
        "audits": f"from {store.scan(db, 'audits')}",
        "releases": f"from {store.scan(db, 'releases')}",
    }


def _days_of(store: Store, selection: Selection) -> set[str]:
    days = store.days_during([(selection.start or _EVER[0], selection.end or _EVER[1])])
    if selection.jobs:
        days &= store.days_with_jobs([int(job.replace("+", "_").partition("_")[0]) for job in selection.jobs])
    return {UNKNOWN_DAY, *days}


def present_audit(audit: "Audit", anonymize: bool = False) -> None:
    from tresaudit.ledger.repairs import SELECTED_REPAIRS
    from tresaudit.loading.load import records_sql

    sources = {table: records_sql(table, only_selected=True) for table in ("jobs", "steps")}
    sources |= {"findings": "from audit_findings", "audits": "from this_audit"}
    sources["repairs"] = SELECTED_REPAIRS
    request = audit.loaded.request
    _present(audit.db, sources, request, audit.loaded.selection, audit.loaded.store, anonymize)
    corrections = Supply({"corrections": schema.STORED["corrections"].row})
    audit.db.models.register(corrections, partial(_present_corrections, audit, sources["jobs"], anonymize))
    _offer_site_tables(audit.db, audit.loaded.site_tables, anonymize)
    in_period = period_sql(audit.loaded.selection.start, audit.loaded.selection.end)
    offer_cluster_runs(
        audit.db, f"job_rows where not is_placeholder and (selected or was_read and {in_period})", "selected"
    )
    offer_capacity(audit.db, audit.loaded.store, lambda: audit.loaded.described)
    _offer_closed_tables(audit.db, audit.loaded.store, audit.loaded.selection, anonymize)
    _create_view(audit.db, "every_finding", "findings", "from findings_now", anonymize)


def _present_corrections(audit: "Audit", jobs: str, anonymize: bool) -> None:
    db, request = audit.db, audit.loaded.request
    rows = db.build_for("from new_corrections where run_id in (select run_id from job_rows where selected)")
    if request.config.adjust:
        rows = with_adjustments(db, jobs, rows, request, anonymize)
    _create_view(db, "corrections", "corrections", rows, anonymize)


def _tell_of_missing_rows(audit: "Audit", anonymize: bool) -> None:
    if rejected := audit.summary.rows_rejected:
        (first,) = audit.db.rows("from problems where rejected order by seq limit 1")
        example = f"line {first['line']}" if anonymize else "{file}, line {line}: {reason}".format(**first)
        warnings.warn(f"{counted(rejected, 'row')} could not be read, such as {example}", RowsMissing, stacklevel=1)
    if audit.summary.hidden:
        warnings.warn(audit.summary.hidden, RowsMissing, stacklevel=1)
    for doubt in (doubt for listing in audit.loaded.listings for doubt in listing.doubts):
        warnings.warn(doubt, RowsMissing, stacklevel=1)


def _described(request: Request) -> "Described":
    from tresaudit.loading.descriptions import read_described

    return read_described(request)


def _node_lists_kept(db: Database, runs: str, request: Request) -> str:
    from tresaudit.site.node_filter import select_nodes
    from tresaudit.slurm.hostlist import expand_hosts

    nodes = select_nodes(
        _described(request).slots, *request.inputs.node_filters, only_listed=bool(request.inputs.hostfile)
    )
    if any(nodes.named.values()):
        warnings.warn("a store does not say which GPUs of a node a job had, so it selects by node", stacklevel=1)
    lists = db.column(f"select distinct node_list {runs} and node_list is not null")
    return "[" + ", ".join(literal(text) for text in lists if any(map(nodes.touches, expand_hosts(text)))) + "]"


def set_period(db: Database, zone: ZoneInfo, start: datetime | None, end: datetime | None) -> None:
    """The period to which `usage` clips, and the zone of its days."""
    db.set_period(start, end)
    db.set(f"set TimeZone = {literal(zone.key)}")


def _present(
    db: Database,
    sources: Mapping[str, str],
    request: Request,
    selection: Selection,
    store: Store | None,
    anonymize: bool,
) -> None:
    set_period(db, request.zone, selection.start, selection.end)
    if anonymize:
        create_pseudonyms(db, store, request.config.checks)
    for table, rows in sources.items():
        _create_view(db, table, table, rows, anonymize)


def _offer_site_tables(db: Database, site: SiteTables, anonymize: bool) -> None:
    def create(name: str) -> None:
        db.create(f"known_{name}", site.table(name))
        _create_view(db, name, name, f"from known_{name}", anonymize)

    for name, kind in KINDS.items():
        db.models.register(Supply({name: kind.table.row}), partial(create, name))


def _offer_closed_tables(db: Database, store: Store | None, selection: Selection, anonymize: bool) -> None:
    """A closed period is selected if it starts within the period."""

    def create(table: Table) -> None:
        db.create_empty(f"no_{table.name}", table.arrow)
        tests = [billed_sql(selection) if table is CLOSED_CHARGES else "true"]
        for bound, test in (selection.start, ">="), (selection.end, "<"):
            tests += [f"period_start {test} {literal(bound.isoformat())}"] if bound else []
        rows = store.scan(db, table.name) if store else f"no_{table.name}"
        _create_view(db, table.name, table.name, f"from {rows} where {' and '.join(tests)}", anonymize)

    for table in CLOSED:
        db.models.register(Supply({table.name: table.row}), partial(create, table))


def _create_view(db: Database, name: str, table: str, rows: str, anonymize: bool) -> None:
    replaced = ", ".join(pseudonym_columns(table)) if anonymize else ""
    db.create_view(name, f"select * {replaced and f'replace ({replaced})'} from ({rows})")
