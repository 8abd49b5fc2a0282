/*
row = "A run, with how many `earlier_jobs` of its cluster had its id, since ids come round again."
kind = "macro"
parameters = ["runs_table"]
*/
with runs as (
    -- A requeue or a resize submits the next run at once. But a run that was suspended then ends with its suspension.
    select *, end_time + if(state in ('REQUEUED', 'NODE_FAIL', 'PREEMPTED'), interval 30 days, interval 1 hour)
        as next_run_by
    from query_table(runs_table)
), compared as (
    select *, submit_time > lag(next_run_by) over in_order
        -- A runaway has no End to show that. But a job keeps its raw id, and seldom changes its name.
        or job_id_raw <> lag(job_id_raw) over in_order
        or lag(end_time) over in_order is null and job_name <> lag(job_name) over in_order as is_another_job
    from runs window in_order as (partition by cluster, job_id order by submit_time, start_time)
)
select * exclude (next_run_by, is_another_job),
    count(*) filter (is_another_job) over (partition by cluster, job_id order by submit_time, start_time) as earlier_jobs
from compared
