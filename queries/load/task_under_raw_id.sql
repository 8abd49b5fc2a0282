-- A task or component that one listing names by JobID alone, and another by JobIDRaw alone. Nothing ties the two ids.
with tasks as materialized (
    from job_rows where job_id_raw is null and start_time is not null
), naming_tasks as (
    select distinct listing from job_rows where job_id <> job_id_raw::varchar or job_id_raw is null
), by_raw_id as (
    from job_rows anti join naming_tasks using (listing)
    where run_id not in (select run_id from job_rows semi join naming_tasks using (listing))
)
select min(task.job_id)
from tasks task semi join by_raw_id raw
    on task.start_time = raw.start_time and raw.job_id_raw >= job_number(task.job_id)::bigint
    and (task.cluster, task."user", task.submit_time, task.end_time)
        is not distinct from (raw.cluster, raw."user", raw.submit_time, raw.end_time)
