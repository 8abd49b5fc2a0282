/*
summary = "A job that gave up memory starts when it became eligible, and its steps only later."
severity = "error"
doubts = "start"
needs = ["State", "Start", "NodeList", "steps"]
why = "Slurm 26.05 moves the Start of such a job back, and so charges the time for which it waited."
exceptions = "A wait of a few seconds. A resize that gave up nodes. Times that `sacct -T` has cut."
remedy = "The ledger starts the run with its first step."
*/
with resized as materialized (
    from runs where state = 'RESIZING' and times_exact and start_time = coalesce(eligible_time, start_time)
), kept_their_nodes as (
    from resized first semi join job_rows later
        on later.job_id = first.job_id and later.cluster is not distinct from first.cluster
        and later.submit_time = first.end_time and later.run <> first.run and later.node_list = first.node_list
), first_steps as (
    select run, min(start_time) as started_at from step_rows semi join kept_their_nodes using (run)
    group by run having bool_or(not is_numbered(step))
)
select run_id, started_at as expected, 'the start of its first step' as expected_from, start_time as actual,
    main_tres(gpus) as tres, seconds_between(start_time, started_at) as wait_s,
    main_hours(gpus, cpus, wait_s) as hours_at_stake,
    format('the job starts {} s before its first step', wait_s) as message,
    'its first step' as witness, started_at as witness_time
from kept_their_nodes join first_steps using (run) where wait_s > clock_drift_s() and started_at <= end_time
