/*
row = "The latest moment at which a runaway, or a run whose End is too late, can have ended, with the witness that bounds it."
*/
with doubted_ends as (
    -- A runaway's finding stays open until its check has run again, though its End may have arrived.
    select run, check_id, witness, witness_time from open_findings join flagged_runs using (run)
    where doubts = 'end' and (end_time is null or check_id not in (
        'job-open-past-limit', 'node-over-capacity', 'runaway-job', 'runs-overlap', 'time-missing'))
), open_runs as (
    from flagged_runs semi join doubted_ends using (run) where start_time is not null
), bounds as (
    select run, witness, witness_time as ended_by from doubted_ends
    union all
    select run, 'its time limit', start_time + to_seconds(time_limit_s + coalesce(suspended_s, 0)) from open_runs
    union all
    -- A requeue submits the job again once its run has ended, and the next run may then wait for long.
    select own.run, 'the submission of its next run', later.submit_time
    from open_runs own join flagged_runs later on later.job_id = own.job_id
        and later.cluster is not distinct from own.cluster and later.submit_time > own.start_time
        and later.submit_time > own.submit_time and later."user" is not distinct from own."user"
    union all
    select run, 'the end of its batch step', s.end_time
    from step_rows s semi join open_runs using (run) where step = 'batch'
), last_signs_of_life as (
    select run, max(greatest(s.start_time, s.end_time)) as seen_at
    from step_rows s semi join open_runs using (run) group by run
), earliest_bounds as (
    select run, arg_min(witness, (ended_by, witness)) as witness, min(ended_by) as ended_by
    from bounds join open_runs using (run) where ended_by between start_time and observed_at group by run
), ends_once_recorded as (
    -- An End that was once recorded is trusted, even if it is after the time limit or before a step's end.
    select run, arg_min(witness, witness_time) as witness, min(witness_time) as ended_by
    from doubted_ends semi join open_runs using (run) where check_id = 'record-changed' group by run
)
from ends_once_recorded
union all
select run, if(seen_at > ended_by, 'its last step', witness) as witness,
    if(ended_by is null, null, greatest(ended_by, seen_at)) as ended_by
from open_runs anti join ends_once_recorded using (run)
left join earliest_bounds using (run) left join last_signs_of_life using (run)
