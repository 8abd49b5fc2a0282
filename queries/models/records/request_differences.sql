/*
row = "A GRES or licence in which a run's allocation differs from its request."
kind = "view"
*/
select j.*, tres, name, type, left_count as requested, right_count as allocated, requested_nodes, allocated_nodes,
    has_shrunk or run in (from resized_runs) as was_resized
from job_rows j join request_pair_differences on left_set = req_set and right_set = alloc_set
