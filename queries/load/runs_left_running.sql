-- The runs that a file last showed as running, by when that was, if they can have gone on into the period.
select coalesce(cluster, '') as cluster, observed_at as seen_at, count(*) as runs, min(job_id) as example
from stored_jobs
where source = 'file' and state in ('RUNNING', 'SUSPENDED') and end_time is null
    and coalesce(observed_at < $end::timestamptz, true)
    and coalesce(epoch(observed_at) + coalesce(time_limit_s, 0) >= epoch($start::timestamptz), true)
group by all order by seen_at, cluster
