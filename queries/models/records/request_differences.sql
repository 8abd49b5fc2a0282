/*
row = "A GRES or licence in which a run's allocation differs from its request."
kind = "view"
*/
select j.*, tres, name, type, left_count as requested, right_count as allocated, requested_nodes, allocated_nodes,
    has_shrunk or run in (from resized_runs) as was_resized
from job_rows j join request_pair_differences on left_set = req_set and right_set = alloc_set
-- A restart of slurmctld can give a job that ended while it waited an AllocTRES without nodes or GRES.
where (requested_nodes > 0 and allocated_nodes is null and node_list is null
    and coalesce(elapsed_s, seconds_between(start_time, end_time), 0) = 0) is not true
