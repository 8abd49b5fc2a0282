/*
row = "A record that a resize opened, and in which the job's batch script started again, at `restarted_at`."
*/
with resized as materialized (
    select run, cluster, job_id, end_time from job_rows where state = 'RESIZING'
), records as (
    -- A record that no resize closed is the last of its attempt.
    select run, cluster, job_id, submit_time, count(*) filter (state <> 'RESIZING') over earlier_records as attempt
    from job_rows where job_id in (select job_id from resized)
    window earlier_records as (
        partition by cluster, job_id order by submit_time rows between unbounded preceding and 1 preceding)
), batch_starts as (
    select records.*, s.start_time as restarted_at from records join step_rows s using (run) where step = 'batch'
)
select distinct later.run, later.restarted_at
from batch_starts later
join resized on resized.job_id = later.job_id and resized.cluster is not distinct from later.cluster
    and resized.end_time = later.submit_time and resized.run <> later.run
-- A job that lost a node while it was being launched starts its script for the first time after the resize.
semi join batch_starts earlier on earlier.job_id = later.job_id and earlier.cluster is not distinct from later.cluster
    and earlier.attempt = later.attempt and earlier.submit_time < later.submit_time
where seconds_between(later.submit_time, later.restarted_at) > clock_drift_s()
