/*
row = """
A record that a resize closed whose AllocTRES has fewer nodes than its NodeList. `keeps_billing` if its billing \
count is still that of the larger allocation."""
*/
select run, cluster, job_id, end_time, node_count, alloc.nodes as recorded_nodes,
    coalesce(billed.job = coalesce(billed.extern, billed.request), false) as keeps_billing
from flagged_runs join tres_sets alloc on alloc.set_id = alloc_set
left join (from flagged_counts where tres = 'billing') billed using (run)
where state = 'RESIZING' and alloc.nodes < node_count
