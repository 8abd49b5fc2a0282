/*
row = "A TRES in which a run's extern step differs from its job."
*/
select run, run_id, tres, name, type, job_count, step_count, job_state, job_nodes, job_alloc_set, job_req_set
from step_differences
where step = 'extern' and not (tres = 'mem' and (job_count is null or coalesce(step_count, 0) = 0))
