/*
summary = "A job is still open far past its time limit."
severity = "warning"
needs = ["State", "Start", "Timelimit"]
why = "It has most likely ended, and the record of that was lost. A runaway is charged for every hour until it is closed."
exceptions = "Time suspended. OverTimeLimit and a controller's downtime are allowed half the limit, and at least an hour."
remedy = "Run `sacctmgr show runawayjobs`."
*/
select run_id, if(gpus > 0, 'gres/gpu', 'cpu') as tres, time_limit_s || ' s' as expected, 'Timelimit' as expected_from,
    seconds_between(start_time, observed_at) - coalesce(suspended_s, 0) as open_s, open_s || ' s' as actual,
    if(gpus > 0, gpus, cpus) * ((open_s - time_limit_s) / 3600) as hours_at_stake,
    format('the job has been RUNNING for {:.1f} hours, and its limit is {:.1f}', open_s / 3600, time_limit_s / 3600) as message
from runs
where state = 'RUNNING' and end_time is null and time_limit_s > 0 and open_s > time_limit_s + greatest(3600, time_limit_s // 2)
