/*
row = "An allocation, with the snapshot that judges it."
*/
with allocations as (
    select *, coalesce(cluster, '') as cluster_name, coalesce(start_time, submit_time, end_time, no_time()) as judged_at
    from job_rows
    where exists (from snapshot_rows) and not is_placeholder
        and alloc_set in (select set_id from tres_sets where text <> '')
), periods as (
    -- They are few, and an ASOF join would sort all runs.
    select *, coalesce(cluster, '') as cluster_name,
        coalesce(lead(since) over (partition by cluster_name order by since), 'infinity') as until
    from snapshot_rows
)
select run, snapshot, alloc_set, node_set, "partition",
    coalesce(coalesce(end_time, observed_at) > changes_after, false) as outlasts_weights
from allocations j join periods p on j.cluster_name = p.cluster_name and judged_at >= since and judged_at < until
left join weight_changes using (snapshot, "partition")
