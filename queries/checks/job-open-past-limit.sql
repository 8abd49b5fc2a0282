/*
summary = "A job is still open far past its time limit."
severity = "warning"
doubts = "end"
needs = ["State", "Start", "Timelimit"]
why = """
It has most likely ended, and the record of that was lost. A runaway is charged for every hour until it is closed."""
exceptions = """
Time suspended, OverTimeLimit where the cluster is described, and a job that the live controller is running. Beyond \
that, half the limit is allowed, and at least an hour."""
remedy = "Run `sacctmgr show runawayjobs`."
*/
with overdue as materialized (
    select run, run_id, cluster, gpus, cpus, time_limit_s, selected and was_read as was_asked_about,
        seconds_between(start_time, observed_at) - coalesce(suspended_s, 0) as open_s
    from runs
    where state = 'RUNNING' and end_time is null and time_limit_s > 0
        and open_s > time_limit_s + limit_grace_s(time_limit_s)
), confirmed as (
    select run from overdue semi join confirmed_clusters using (cluster) anti join runaways using (run)
    where was_asked_about
)
select run_id, main_tres(gpus) as tres, time_limit_s || ' s' as expected, 'Timelimit' as expected_from,
    open_s || ' s' as actual, main_hours(gpus, cpus, open_s - time_limit_s) as hours_at_stake,
    format('the job has been RUNNING for {:.1f} hours, and its limit is {:.1f}', open_s / 3600, time_limit_s / 3600)
        as message
from overdue anti join confirmed using (run) left join run_settings using (run)
where open_s > time_limit_s + limit_grace_s(time_limit_s) + coalesce(overtime_s, 0)
