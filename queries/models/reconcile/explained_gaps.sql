/*
row = "The seconds by which one legitimate reason moves an account's rollup of a TRES, with the jobs."
kind = "view"
*/
with parts as (
    select cluster, account, tres, hour, job_id, suspended_seconds as seconds,
        'a suspended job is charged for everything but its CPUs' as reason
    from hourly_charges
    union all by name
    select cluster, account, tres, hour, job_id, due_seconds - job_seconds - suspended_seconds as seconds,
        case
            when not_compared is not null then not_compared
            when is_eligible then 'the rollup ran before the hour was over'
            else 'the rollup leaves out a job until the hour of its eligible time'
        end as reason
    from hourly_charges
    union all by name
    select cluster, account, tres, hour, idle as seconds,
        'idle time of reservation ' || array_to_string(list_sort(reservations), ', ') as reason
    from rollup_gaps
    union all by name
    select cluster, account, tres, hour, rest as seconds, excuse as reason from rollup_gaps where excuse is not null
), parts_by_job as (
    select cluster, account, tres, reason, job_id, min(hour) as hour, sum(seconds) as seconds
    from parts where seconds <> 0 group by all
)
select 'rollups' as comparison, cluster, account, tres as field, reason,
    to_timestamp(min(hour)) as since, sum(seconds) as seconds,
    (list(job_id order by abs(seconds) desc, job_id) filter (job_id is not null))[:most_jobs_named()] as jobs
from parts_by_job group by cluster, account, tres, reason having sum(seconds) <> 0
