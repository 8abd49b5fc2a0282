/*
row = "What a step's command line asks for."
*/
select run, run_id, step, s.alloc_set, job_alloc_set, job_req_set, tasks, a.* exclude (line, component),
    coalesce(submit_line = job_submit_line, false) as made_the_job,
    job_state is not distinct from 'RESIZING' or run in (from resized_runs) as was_resized
from record_requests join line_requests a using (request) join job_steps s using (run, step)
where is_numbered(step) and a.nodes > 0
