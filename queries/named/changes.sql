/*
summary = "The findings that audits have raised or resolved since a time."
parameters = { since = { default = "yesterday", is_time = true } }
*/
select if(status = 'resolved', 'resolved', 'raised') as change, coalesce(resolved_at, greatest(first_seen, raised_at)) as time,
    severity, cluster, job_id, "user", check_id, message
from findings left join (select audit as raised_in, started_at as raised_at from audits) using (raised_in)
where time >= $since and status <> 'waived'
order by time, change, severity_rank(severity), job_id, check_id, message
