/*
row = "A finding on a loaded run that is not resolved, waived or not, with the evidence that its check handed over."
kind = "view"
*/
select finding_id, check_id, run, run_id, step, lower(tres) as tres, tres_name(lower(tres)) as name, rule,
    cause, cause_id, bug_id, doubts, witness, witness_count, witness_time,
    severity <> 'info' or doubts is not null as is_alarm
from all_findings join (select run, run_id from job_rows) using (run_id)
-- One that is left from a store of format 1 has no evidence, and must stay undiagnosed until it is found again.
where resolved_at is null and cause_id is not null
