/*
row = """
A record from before a resize, over which the start of a later record was written. That gives it the later NodeList, \
and an Eligible at the resize. It `is_repaired` if AllocTRES has more nodes again."""
*/
with eligible_late as materialized (
    select run, cluster, job_id, state, eligible_time, end_time, alloc_set, req_set, node_set from job_rows
    where eligible_time > start_time and eligible_time > submit_time and times_exact
), overwritten as (
    from eligible_late where state = 'RESIZING' and eligible_time >= end_time
    union
    -- If the job also started during the outage, the resize does not close the record.
    from eligible_late own
    semi join job_rows later on later.job_id = own.job_id and later.cluster is not distinct from own.cluster
        and later.submit_time = own.eligible_time and later.start_time <= later.submit_time
    where state in ('RUNNING', 'SUSPENDED') or state = 'COMPLETED' and end_time = eligible_time
)
select run, cluster, job_id, eligible_time as resized_at,
    coalesce(alloc.nodes > coalesce(hosts, req.nodes), false) as is_repaired
from overwritten left join node_sets using (node_set)
left join tres_sets alloc on alloc.set_id = alloc_set left join tres_sets req on req.set_id = req_set
