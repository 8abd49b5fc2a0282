/*
summary = "A finished job that ran has no Start, or no End."
severity = "error"
needs = ["State"]
why = """
A controller that is restarted or reconfigured writes its finished jobs again, and can get this wrong after an outage \
of slurmdbd. Without a Start the run is charged nothing. Without an End it is a runaway, whatever its State."""
exceptions = """
A job without a Start that has no batch or numbered step, or no AllocTRES, which is `allocation-missing`. A file \
without the column End."""
remedy = "The ledger starts the run with its first step, or bounds its end as that of a runaway."
*/
with unstarted as materialized (
    from job_rows
    where start_time is null and end_time is not null and coalesce(elapsed_s, 0) = 0 and times_exact
        and alloc_set in (select set_id from tres_sets where text <> '')
), work_of_unstarted as (
    select run, min(s.start_time) as first_step_at from step_rows s join unstarted j using (run)
    where step <> 'extern' and s.end_time > s.start_time and coalesce(s.end_time > j.submit_time, true) group by run
)
select run_id, 'start' as rule, 'a Start' as expected, 'its steps ran' as expected_from, 'none' as actual,
    'start' as doubts, first_step_at as occurred_at, main_tres(gpus) as tres,
    main_hours(gpus, cpus, seconds_between(first_step_at, end_time)) as hours_at_stake,
    'A job that ran has no Start' as cause, 'the job has no Start, though its steps ran' as message
from work_of_unstarted join runs using (run)
union all by name
select run_id, 'end' as rule, 'an End' as expected, 'its State' as expected_from, 'none' as actual, 'end' as doubts,
    main_tres(gpus) as tres, main_hours(gpus, cpus, elapsed_s) as hours_at_stake,
    format('the job is {}, but has no End', state) as message
from runs_without_end join runs using (run)
