"""Marks the runs that are wanted. The others stay loaded, so that no selection can itself cause a finding."""

from collections.abc import Sequence

import pyarrow as pa

from tresaudit.common import resources
from tresaudit.common.text import literal
from tresaudit.errors import TresauditError
from tresaudit.loading.conditions import filters_sql, period_sql
from tresaudit.site.node_filter import NodeSelection
from tresaudit.slurm.hostlist import expand_hosts
from tresaudit.slurm.scontrol_jobs import ShownJob
from tresaudit.sources.listing import Listing
from tresaudit.sources.selection import Selection
from tresaudit.workspace import Database


def mark_selected(db: Database, selection: Selection, listings: Sequence[Listing]) -> None:
    """Decides for the rows that have not been decided yet."""
    period = period_sql(selection.start, selection.end)
    if windows := {cluster: window for listing in listings for cluster, window in listing.windows.items()}:
        period = " or ".join(
            f"cluster = {literal(cluster)} and ({period_sql(*window)}"
            f" or job_id_raw in (select unnest({list(selection.unfinished.get(cluster, ()))}::bigint[])))"
            for cluster, window in windows.items()
        )
    if any(listing.is_all_wanted for listing in listings):
        period = f"was_read or {period}"
    is_wanted = f"({period}) and {filters_sql(selection)}"
    if selection.revisited:
        is_wanted += f" or run_id in (select unnest([{', '.join(map(literal, selection.revisited_runs))}]))"
    db.execute(f"update job_rows set selected = coalesce({is_wanted}, false) where selected is null")


def require_cluster_names(db: Database) -> None:
    """A job that is listed both with its cluster and without would be counted twice."""
    if db.value("select count(cluster) not in (0, count(*)) from job_rows") and (
        twice := db.value(
            """select min(a.job_id) from job_rows a join job_rows b using (job_id)
            where a.cluster is null and b.cluster is not null
                and (a.listing <> b.listing or a.submit_time = b.submit_time)"""
        )
    ):
        raise TresauditError(
            f"job {twice} is in an export that names its cluster and in one that does not; give --cluster-name"
        )


def require_federations_clusters(db: Database) -> None:
    """The record that a sibling revoked would be merged with that of the run."""
    if job := db.value(
        """select min(revoked.job_id) from (from job_rows where state = 'REVOKED') revoked
        join job_rows ran using (run_id)
        where ran.state <> 'REVOKED' and (ran.node_list is not null or ran.start_time < ran.end_time)"""
    ):
        raise TresauditError(
            f"job {job} is listed by several clusters of a federation; add Cluster to sacct's --format"
        )


def require_matching_ids(db: Database) -> None:
    """A task that is listed as 12_4 and also as 16 would be counted twice."""
    if task := db.value(resources.sql("load/task_under_raw_id")):
        raise TresauditError(f"job {task} is also listed by JobIDRaw alone; export with both JobID and JobIDRaw")


def keep_on_nodes(db: Database, nodes: NodeSelection, shown: Sequence[tuple[int, ShownJob]]) -> None:
    """By GPU index where scontrol shows it, else by node."""
    db.build("node_hosts")
    hosts = [host for host in db.column("select distinct node from node_hosts") if nodes.touches(host)]
    lists = {row["run"]: row["node_list"] for row in db.rows(_NODE_LISTS, runs=[run for run, _ in shown])}
    on_other_gpus = [run for run, job in shown if run in lists and not _touches(job, lists[run], nodes)]
    db.using(
        pa.table({"node": pa.array(hosts, pa.string())}),
        """update job_rows set selected = false where selected and (
            run in (select unnest($others::bigint[])) or not coalesce(
                node_set in (select node_set from node_hosts semi join incoming using (node)), false))""",
        others=on_other_gpus,
    )


_NODE_LISTS = (
    "select run, node_list from job_rows where node_list is not null and run in (select unnest($runs::bigint[]))"
)


def _touches(job: ShownJob, node_list: str, nodes: NodeSelection) -> bool:
    indices = {host: share.gpu_indices for share in job.shares for host in share.hosts}
    return any(nodes.touches(host, indices.get(host)) for host in expand_hosts(node_list))
