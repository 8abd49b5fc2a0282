/*
summary = "A requeued run ends after its batch script and all its steps have."
severity = "error"
doubts = "end"
needs = ["State", "End", "steps"]
starts_from = "requeued_after_end"
why = """
A job that has ended can still be requeued for MinJobAge. Slurm before 25.11.3 then moves the run's End to the time of \
the requeue, and charges for the time between, when the job held nothing."""
exceptions = """
A gap of up to 5 seconds, or 45 unless the script ended by itself, which the clocks of two hosts can make. Times that \
`sacct -T` has cut. A record with neither a batch nor an extern step, as after a resize, which may have been idle."""
remedy = "The ledger ends the run with its last step."
*/
select run_id, ended_at as expected, 'the end of its last step' as expected_from, end_time as actual,
    ended_at as occurred_at, main_tres(gpus) as tres, seconds_between(ended_at, end_time) as idle_s,
    main_hours(gpus, cpus, idle_s) as hours_at_stake,
    format('the run ends {} s after its last step', idle_s) as message,
    expected_from as witness, ended_at as witness_time
from requeued_after_end join runs using (run)
