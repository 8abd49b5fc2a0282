/*
summary = "A step was suspended for longer than it existed."
severity = "warning"
needs = ["steps", "Start", "End", "Suspended"]
why = "Elapsed is the time from Start to End less Suspended, so the step's Elapsed and CPUTime are 0."
exceptions = """
Steps that have not ended, and local times in the hour of a clock change. A job with the same fault is \
`impossible-times`."""
remedy = "Take Suspended and Elapsed from the job's own record, on which its charge rests."
*/
select run_id, step, format('at most {}', life_s) as expected, 'the step''s Start and End' as expected_from,
    s.suspended_s as actual, 0 as hours_at_stake,
    format('{} was suspended for {} s of the {} s that it existed', record_name(step), actual, life_s) as message
from judged_steps_of('step_rows') s join job_rows j using (run)
-- Few steps are suspended, which is quick to see.
where s.suspended_s > 0 and is_suspended_too_long and not is_timestamp(j.suspended_s)
