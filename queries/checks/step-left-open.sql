/*
summary = "A finished job has a step that never ended."
severity = "warning"
needs = ["tables"]
why = """
The record of the step's end was lost, with its CPU time and memory use. sacct shows the job's end and state in \
their place."""
exceptions = """
Steps of a record that a resize closed, which Slurm leaves open before 26.05. Steps have 15 minutes to end after their \
job, or 45 seconds if the job COMPLETED and the step is its batch script or its extern step has ended."""
remedy = "Do not trust the step's End, Elapsed or State. Look for an outage of slurmdbd and for `MaxDBDMsgs` in slurmctld's log."
*/
with late as (
    select run, step, run_id, j.end_time, seconds_between(j.end_time, j.observed_at) as waited_s,
        j.state = 'COMPLETED' and (bool_or(step = 'batch') over (partition by run) or run in (
            select run from step_rows where step = 'extern' and not list_contains(table_notes, 'left-open')
        )) as is_cleaned_up
    from open_steps join job_rows j using (run)
    where j.state <> 'RESIZING' and run not in (select run from closed_runaways)
)
select run_id, step, 'an end' as expected, 'the job has ended' as expected_from, 'none' as actual,
    end_time as occurred_at, record_name(step) || ' is still open in the step table' as message
from late where waited_s > if(is_cleaned_up, orderly_cleanup_s(), step_cleanup_s())
