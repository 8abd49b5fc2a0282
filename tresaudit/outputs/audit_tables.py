"""An audit's selected rows as the public tables."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from tresaudit import schema
from tresaudit.common.text import literal
from tresaudit.ledger.adjusting import with_adjustments
from tresaudit.loading.conditions import period_sql
from tresaudit.outputs.capacity import offer_capacity, offer_cluster_runs
from tresaudit.outputs.tables import create_public_view, offer_closed_tables, offer_site_tables, present
from tresaudit.workspace.models import Supply

if TYPE_CHECKING:
    from tresaudit.audit import Audit


def present_audit(audit: "Audit", anonymize: bool = False) -> None:
    from tresaudit.ledger.repairs import SELECTED_REPAIRS
    from tresaudit.loading.load import records_sql

    sources = {table: records_sql(table, only_selected=True) for table in ("jobs", "steps")}
    sources |= {"findings": "from audit_findings", "audits": "from this_audit"}
    sources["repairs"] = SELECTED_REPAIRS
    request, selection = audit.loaded.request, audit.loaded.selection
    present(audit.db, sources, request, selection, audit.loaded.store, anonymize)
    corrections = Supply({"corrections": schema.STORED["corrections"].row})
    audit.db.models.register(corrections, partial(_present_corrections, audit, sources["jobs"], anonymize))
    offer_site_tables(audit.db, audit.loaded.site_tables, anonymize)
    in_period = period_sql(selection.start, selection.end)
    runs = f"from job_rows where not is_placeholder and (selected or was_read and {in_period})"
    runs = " union all by name ".join([runs, *_edges_of_filtered_read(audit)])
    has_gpus = "alloc_set in (select set_id from tres_sets where gpus > 0)"
    offer_cluster_runs(audit.db, runs, "selected", has_gpus, selection.clusters)
    offer_capacity(audit.db, audit.loaded.store, lambda: audit.loaded.described)
    offer_closed_tables(audit.db, audit.loaded.store, selection, anonymize)
    create_public_view(audit.db, "every_finding", "findings", "from findings_now", anonymize)


def _edges_of_filtered_read(audit: "Audit") -> Iterator[str]:
    """sacct has listed only the selected jobs, whose times are not the cluster's. So the window stands in for those."""
    selection = audit.loaded.selection
    if not selection.jobs and (selection.users or selection.accounts or selection.partitions):
        for listing in (each for each in audit.loaded.listings if each.kind == "sacct"):
            for cluster, edge in ((cluster, edge) for cluster, window in listing.windows.items() for edge in window):
                time = f"{literal(min(edge, audit.loaded.now).isoformat())}::timestamptz"
                yield f"select {literal(cluster)} as cluster, {time} as start_time, {time} as end_time"


def _present_corrections(audit: "Audit", jobs: str, anonymize: bool) -> None:
    db, request = audit.db, audit.loaded.request
    rows = db.build_for("from new_corrections where run_id in (select run_id from job_rows where selected)")
    if request.config.adjust:
        rows = with_adjustments(db, jobs, rows, request, anonymize)
    create_public_view(db, "corrections", "corrections", rows, anonymize)
