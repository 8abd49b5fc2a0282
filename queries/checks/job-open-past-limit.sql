/*
summary = "A job is still open far past its time limit."
severity = "warning"
doubts = "end"
needs = ["State", "Start", "Timelimit"]
why = """
It has most likely ended, and the record of that was lost. A runaway is charged for every hour until it is closed."""
exceptions = """
Time suspended, OverTimeLimit where the cluster is described, and a job that the live controller is running. Beyond \
that, half the limit is allowed, and at least an hour. It is only info if a file's own Elapsed is within that, as \
when `--as-of` is long after the export."""
remedy = "Run `sacctmgr show runawayjobs`."
*/
with overdue as materialized (
    select run, run_id, cluster, gpus, cpus, time_limit_s, selected and was_read as was_asked_about,
        seconds_between(start_time, observed_at) as since_start_s,
        -- Without the column Suspended, only Elapsed shows a suspension.
        if(suspended_s is null and times_exact, least(since_start_s, elapsed_s), since_start_s - coalesce(suspended_s, 0))
            as open_s,
        least(open_s, if(source = 'file' and suspended_s is not null, elapsed_s, null)) as seen_open_s,
        time_limit_s + limit_grace_s(time_limit_s) as allowed_s
    from runs
    where state = 'RUNNING' and end_time is null and time_limit_s > 0 and open_s > allowed_s
), confirmed as (
    select run from overdue semi join confirmed_clusters using (cluster) anti join runaways using (run)
    where was_asked_about
), judged as (
    select *, seen_open_s > allowed_s + coalesce(overtime_s, 0) as was_seen_overdue
    from overdue anti join confirmed using (run) left join run_settings using (run)
    where open_s > allowed_s + coalesce(overtime_s, 0)
)
select run_id, main_tres(gpus) as tres, time_limit_s || ' s' as expected, 'Timelimit' as expected_from,
    seen_open_s || ' s' as actual, if(was_seen_overdue, 'warning', 'info') as severity,
    main_hours(gpus, cpus, if(was_seen_overdue, seen_open_s - time_limit_s, 0)) as hours_at_stake,
    if(was_seen_overdue, null, 'A job was running when its file was made, and must have ended since') as cause,
    format(if(was_seen_overdue, 'the job has been RUNNING for {:.1f} hours, and its limit is {:.1f}',
        'the job was last seen RUNNING after {:.1f} hours, and its limit of {:.1f} has passed; export it again for its end'),
        seen_open_s / 3600, time_limit_s / 3600) as message
from judged
