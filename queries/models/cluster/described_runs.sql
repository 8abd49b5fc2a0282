/*
row = "An allocation, with the snapshot that judges it."
*/
with allocations as (
    select *, coalesce(cluster, '') as cluster_name, coalesce(start_time, submit_time, end_time, no_time()) as judged_at
    from job_rows
    where exists (from snapshot_rows) and not is_placeholder
        and alloc_set in (select set_id from tres_sets where text <> '')
)
select run, snapshot, alloc_set, node_set, "partition",
    coalesce(coalesce(end_time, observed_at) > changes_after, false) as outlasts_snapshot
from allocations j asof join (select coalesce(cluster, '') as cluster_name, * from snapshot_rows) s
    on j.cluster_name = s.cluster_name and judged_at >= since
