-- A stored day as a source lists it: each job, then its steps.
with records as (
    select *, null::varchar as step from jobs
    union all by name
    select * exclude (step_name), step_name as job_name from steps
)
select $lines + row_number() over (order by submit_time, run_id, step nulls first) as line,
    * exclude (req_tres, alloc_tres) replace (if(alloc_tres_text is null, cpus, null) as cpus)
from records order by line
