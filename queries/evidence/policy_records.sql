create table policy_facts as select $has_policy as has_policy;

create table policy_runs as
select run, snapshot from described_runs join job_rows j using (run)
where snapshot in (select unnest($periods::integer[])) and selected and has_finished(state, end_time) and j."partition" is not null;

-- Jobs, and the sruns inside them. The first step of a job that srun made has the job's own line.
create view policy_records as
select run, '' as step, snapshot, "partition", "constraints", submit_line, job_name,
    coalesce(try_cast(split_part(job_id, '+', 2) as integer), 0) as component
from policy_runs join job_rows using (run)
union all
select run, step, snapshot, "partition", "constraints", s.submit_line, step_name, coalesce(try_cast(split_part(step, '+', 2) as integer), 0)
from policy_runs join job_rows j using (run) join step_rows s using (run)
where is_numbered(step) and s.submit_line is not null and s.submit_line is distinct from j.submit_line;

-- Of an amount of CPUs or memory, the rules ask only whether it is 0. Far fewer lines are distinct without it.
create view policy_submit_lines as
select run, step, job_name,
    regexp_replace(submit_line, ' (--(?:mem|mem-per-[cg]pu|cpus-per-task|cpus-per-gpu)[= ]|-c ?)[1-9]\w*', ' \11', 'g') as submit_line
from policy_records where submit_line is not null;

create table policy_lines (run bigint, step varchar, line integer);
