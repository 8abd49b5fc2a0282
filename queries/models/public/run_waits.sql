/*
row = "A run that started within the period after a known wait: its identity, `gpus`, `start_time` and `wait_s`."
kind = "view"
*/
select run_id, cluster, job_id, "user", account, "partition", qos, gpus, start_time, wait_s
from started_runs
where wait_s is not null and coalesce(start_time >= getvariable('period_start'), true)
    and coalesce(start_time < getvariable('period_end'), true)
