/*
summary = "A job is open in the accounting, but the controller is not running or holding it."
severity = "error"
doubts = "end"
needs = ["live controller"]
why = "The record of its end was lost. A runaway that had started is charged for every hour until it is closed."
exceptions = """
Jobs that ended in the last minute or while the audit ran, and ends that wait in the controller's queue to slurmdbd. \
Under PrivateData=jobs, only an operator can run this check."""
remedy = "Note the job's real end from the controller's log, because `sacctmgr show runawayjobs` closes it with no usage."
*/
select run_id, main_tres(gpus) as tres, coalesce(controller_state, 'an end') as expected,
    'the live controller' as expected_from, state as actual,
    main_hours(gpus, cpus, coalesce(seconds_between(controller_end, observed_at), elapsed_s)) as hours_at_stake,
    format('the job is {} in the accounting, but the controller {}', state,
        coalesce('has it as ' || controller_state, 'no longer knows this run')) as message,
    'the controller''s end time' as witness, controller_end as witness_time
from runs join runaways using (run)
