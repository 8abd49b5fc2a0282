/*
row = "A requeued run whose End is later than that of its batch script and all its other steps, at `ended_at`."
*/
-- Under stepmgr a step is stamped by its node's clock. A script that was cancelled is the usual sign of a requeue in
-- mid-run, so it takes a longer gap than one that ended by itself.
with requeued as (
    select run, end_time from job_rows where state = 'REQUEUED' and times_exact
)
select run, max(s.end_time) as ended_at
from requeued r join step_rows s using (run)
group by run, r.end_time
having bool_or(step in ('batch', 'extern')) and bool_and(s.times_exact and s.end_time is not null)
    and seconds_between(ended_at, r.end_time)
        > if(bool_or(step = 'batch' and s.state <> 'CANCELLED'), clock_drift_s(), orderly_cleanup_s())
