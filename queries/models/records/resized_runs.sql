/*
row = "A run that a resize certainly opened. Before 23.11.5 it keeps the request from before the resize."
*/
-- To start in the second of its submission is no proof: any job on an idle cluster does.
select distinct run
from perhaps_resized_runs join job_rows using (run)
left join tres_sets req on req.set_id = req_set left join tres_sets alloc on alloc.set_id = alloc_set
where has_earlier_record or start_time < submit_time or alloc.nodes < req.nodes or alloc.cpus < req.cpus
