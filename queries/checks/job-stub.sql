/*
summary = "A job is known from its end alone, and sacct and sreport leave it out."
severity = "error"
needs = ["tables"]
why = """
When the record of a job's start is lost, slurmdbd makes a stub without an eligible time. sacct lists such a row only \
with -j, and the rollups never charge it."""
exceptions = """
Jobs that were cancelled while held or waiting for a dependency, and starts that are still on their way to slurmdbd."""
remedy = "Bill the job by hand from `sacct -j` and the controller's log. Look for an outage of slurmdbd in that log."
*/
select run_id, 'an eligible time' as expected, 'the job ran' as expected_from, 'none' as actual,
    main_tres(gpus) as tres, main_hours(gpus, cpus, elapsed_s) as hours_at_stake,
    'the job ran, but its row has no eligible time' as message
from runs
where list_contains(table_notes, 'never-eligible') and has_finished(state, end_time)
    and has_settled(source, observed_at, end_time)
    and start_time is not null and (node_list is not null or alloc_tres_text <> '')
