/*
row = "A GRES that a job's command line names, beside the job's recorded counts."
kind = "view"
*/
select j.*, c.* exclude (request, req_set, alloc_set),
    -- `scontrol update NumNodes` leaves ReqTRES with the count for the nodes from before.
    coalesce(allocated = asked and requested % nullif(per_node, 0) = 0 and nodes_asked is distinct from nodes
        and (has_waited or option = '--gpus-per-node'), false) as may_be_stale
from job_requests j join job_request_counts c
    on j.request = c.request and j.alloc_set = c.alloc_set and coalesce(j.req_set, -1) = coalesce(c.req_set, -1)
