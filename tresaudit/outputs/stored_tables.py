"""A store's selected rows as the public tables."""

import warnings
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from tresaudit.common.periods import EVER
from tresaudit.common.text import literal
from tresaudit.ledger.adjusting import register_weights, stored_corrections, with_adjustments
from tresaudit.loading.accounts import warn_of_unknown_accounts, with_sub_accounts
from tresaudit.loading.conditions import filters_sql, happened_sql, period_sql
from tresaudit.loading.filter_columns import warn_of_missing_columns, warn_of_names_without_jobs
from tresaudit.loading.request import Request
from tresaudit.loading.site_tables import SiteTables
from tresaudit.outputs.capacity import offer_capacity, offer_cluster_runs
from tresaudit.outputs.tables import create_public_view, offer_closed_tables, offer_site_tables, present
from tresaudit.slurm.job_id import job_number
from tresaudit.sources.selection import Selection
from tresaudit.store import UNKNOWN_DAY, Store
from tresaudit.store.layout import MANIFEST
from tresaudit.workspace import Database

if TYPE_CHECKING:
    from tresaudit.loading.descriptions import Described

_LACKS_ITS_JOB = "(run_id is null or ends_with(run_id, ':orphan'))"


def present_store(
    db: Database, store: Store, request: Request, selection: Selection, anonymize: bool = False, with_steps: bool = True
) -> None:
    """Each file that is opened is read for its checksum, and those of the steps are the largest."""

    def at_one_commit() -> tuple[SiteTables, dict[str, str]]:
        site = SiteTables(db, request, store)
        return site, _stored_rows(db, store, request, with_sub_accounts(selection, site), site, with_steps)

    site, sources = store.at_one_commit(at_one_commit)
    if not store.manifest.files:
        store.warn_of({MANIFEST: f"no audit of {store.path} has finished, so nothing is known of any job"})
    if request.config.adjust:
        register_weights(db, request, store)
        sources["corrections"] = with_adjustments(db, sources["jobs"], sources["corrections"], request, anonymize)
    present(db, sources, request, selection, store, anonymize)
    offer_site_tables(db, site, anonymize)
    offer_capacity(db, store, partial(_described, request))
    offer_closed_tables(db, store, selection, anonymize)


def present_findings_of_any_time(
    db: Database, store: Store, request: Request, selection: Selection, anonymize: bool
) -> None:
    """Creates the view of that name, which follows all of the selection but its period. Call `present_store` first."""

    def at_one_commit() -> str:
        timeless = with_sub_accounts(replace(selection, start=None, end=None), SiteTables(db, request, store))
        days = days_of(store, timeless) if timeless.jobs or _selects_by_run(request, timeless) else set()
        jobs = _selected_jobs(db, store.scan(db, "jobs", days), request, timeless)
        return _selected_findings(db, store, request, timeless, jobs)

    create_public_view(db, "findings_of_any_time", "findings", store.at_one_commit(at_one_commit), anonymize)


def warn_of_names_not_stored(db: Database, store: Store, selection: Selection) -> None:
    runs = partial(store.at_one_commit, lambda: store.scan(db, "jobs", days_of(store, selection)))
    warn_of_names_without_jobs(db, selection, runs, "that was read")


def _stored_rows(
    db: Database, store: Store, request: Request, selection: Selection, site: SiteTables, with_steps: bool
) -> dict[str, str]:
    days, in_period = days_of(store, selection), period_sql(selection.start, selection.end)
    runs = store.scan(db, "jobs", days)
    warn_of_unknown_accounts(db, selection, site, runs)
    warn_of_missing_columns(db, selection, request.inputs.selects_by_node, runs)
    offer_cluster_runs(db, f"from {runs} where {in_period}", filters_sql(selection), "gpus > 0", selection.clusters)
    jobs = _selected_jobs(db, runs, request, selection)
    of_jobs = f"run_id in (select run_id {jobs})"
    steps = [filters_sql(replace(selection, qos=()))]
    steps += [f"({of_jobs} or submit_time is null and {in_period})"] if selection.start or selection.end else []
    steps += [of_jobs] if _selects_by_run(request, selection) else []
    return {
        "jobs": jobs,
        **({"steps": f"from {store.scan(db, 'steps', days)} where {' and '.join(steps)}"} if with_steps else {}),
        "findings": _selected_findings(db, store, request, selection, jobs),
        "corrections": f"from ({stored_corrections(db, store, days)}) where {of_jobs}",
        "repairs": f"from {store.scan(db, 'repairs', days)} where {of_jobs}",
        "audits": f"from {store.scan(db, 'audits')}",
        "releases": f"from {store.scan(db, 'releases')}",
    }


def _selected_jobs(db: Database, runs: str, request: Request, selection: Selection) -> str:
    jobs = f"from {runs} where {period_sql(selection.start, selection.end)} and {filters_sql(selection)}"
    if request.inputs.selects_by_node:
        jobs += f" and node_list in (select unnest({_node_lists_kept(db, jobs, request)}::varchar[]))"
    return jobs


def _selected_findings(db: Database, store: Store, request: Request, selection: Selection, jobs: str) -> str:
    is_of_a_job, is_wanted = f"run_id in (select run_id {jobs})", filters_sql(replace(selection, qos=(), jobs=()))
    ids = ", ".join(map(literal, selection.jobs))
    is_named = f"(job_id in ({ids}) or job_number(job_id) in ({ids}))" if ids else "true"
    if _selects_by_run(request, selection):
        is_wanted = is_of_a_job
    elif selection.jobs:
        is_wanted = f"{is_of_a_job} or {_LACKS_ITS_JOB} and {is_named} and {is_wanted}"
    # Such a row could be of any cluster, account or node.
    is_unreadable = f"check_id = 'unreadable-row' and coalesce({is_named}, true)"
    tests = [happened_sql(selection.start, selection.end), f"({is_wanted} or {is_unreadable})"]
    findings = store.scan(db, "findings", days_of(store, selection) if selection.jobs else None)
    return f"from {findings} where {' and '.join(tests)}"


def _selects_by_run(request: Request, selection: Selection) -> bool:
    """A step or a finding is selected by its run's nodes and QOS."""
    return request.inputs.selects_by_node or bool(selection.qos)


def days_of(store: Store, selection: Selection) -> set[str]:
    days = store.days_during([(selection.start or EVER[0], selection.end or EVER[1])])
    if selection.jobs:
        days &= store.days_with_jobs([int(job_number(job)) for job in selection.jobs])
    return {UNKNOWN_DAY, *days}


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
