/*
row = "A run, with how many `earlier_jobs` of its cluster had its id, since ids come round again."
kind = "macro"
parameters = ["runs_table"]
*/
with compared as (
    -- A requeue or a resize submits the next run as the one before ends.
    select *, submit_time - interval 1 hour > lag(end_time) over by_submission
        -- A runaway has no End to show that. But a job keeps its raw id, and seldom changes its name.
        or job_id_raw <> lag(job_id_raw) over by_submission
        or lag(end_time) over by_submission is null and job_name <> lag(job_name) over by_submission as is_another_job
    from query_table(runs_table)
    window by_submission as (partition by cluster, job_id order by submit_time)
)
select * exclude (is_another_job),
    count(*) filter (is_another_job) over (partition by cluster, job_id order by submit_time) as earlier_jobs
from compared
