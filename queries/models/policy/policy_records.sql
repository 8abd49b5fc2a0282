/*
row = "One of `policy_runs`, with an empty `step`, or an srun inside it."
kind = "view"
*/
select run, '' as step, snapshot, "partition", "constraints", submit_line, job_name, component_of(job_id) as component
from policy_runs join job_rows using (run)
union all
select run, step, snapshot, "partition", "constraints", s.submit_line, step_name,
    coalesce(try_cast(split_part(step, '+', 2) as integer), 0)
from policy_runs join job_rows j using (run) join step_rows s using (run)
-- The first step of a job that srun made has the job's own line.
where is_numbered(step) and s.submit_line is not null and s.submit_line is distinct from j.submit_line
