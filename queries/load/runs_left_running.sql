-- The runs that a file last showed as running, by when that was, if they can have gone on into the period.
select coalesce(cluster, '') as cluster, observed_at as seen_at, count(*) as runs, min(job_id) as example
from stored_jobs
where source = 'file' and state in ('RUNNING', 'SUSPENDED') and end_time is null
    and coalesce(observed_at < $end::timestamptz, true)
    -- Without a time limit, a run is given a month.
    and coalesce(epoch($start::timestamptz) <= greatest(epoch(observed_at), coalesce(
        reached_s(start_time, nullif(time_limit_s, 0), suspended_s), epoch(observed_at) + 31 * 86400)), true)
group by all order by seen_at, cluster
