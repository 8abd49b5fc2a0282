-- A task or component that one listing names by JobID alone, and another by JobIDRaw alone. Nothing ties the two ids,
-- so they are known by being alike in all else, and never listed together.
with twins as materialized (
    select task.job_id, task.run_id as task_run_id, raw.run_id as raw_run_id
    from job_rows task join job_rows raw using (start_time)
    where task.job_id_raw is null and raw.job_id = raw.job_id_raw::varchar and task.listing <> raw.listing
        and raw.job_id_raw >= job_number(task.job_id)::bigint
        and not list_contains([
            task.cluster = raw.cluster, task."user" = raw."user", task.account = raw.account,
            task."partition" = raw."partition", task.job_name = raw.job_name, task.submit_time = raw.submit_time,
            task.end_time = raw.end_time, task.alloc_set = raw.alloc_set, task.node_set = raw.node_set
        ], false)
), sightings as (
    select run_id, list(listing) as listings, bool_or(job_id_raw is not null) as has_raw_id
    from job_rows where run_id in (select unnest([task_run_id, raw_run_id]) from twins) group by run_id
)
select min(job_id)
from twins join sightings task on task.run_id = task_run_id join sightings raw on raw.run_id = raw_run_id
where not task.has_raw_id and not list_has_any(task.listings, raw.listings)
