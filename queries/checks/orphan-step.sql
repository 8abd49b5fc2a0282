/*
summary = "A step has no job."
severity = "warning"
why = "The job's record was lost, so it is not charged; or the file was cut or filtered by hand."
exceptions = "Steps whose job row could not be read, which is a finding of its own."
remedy = "Export the records again with `sacct -D -j`. If the job is still missing, bill it from its steps."
*/
select run_id, step, 'a job' as expected, 'every step has a job' as expected_from, 'none' as actual, s.start_time as occurred_at,
    if(gpus > 0, 'gres/gpu', 'cpu') as tres, if(gpus > 0, gpus, s.cpus) * (s.elapsed_s / 3600) as hours_at_stake,
    record_name(step) || ' is recorded, but its job is not' as message
from run_steps s
where run in (select run from job_rows where is_placeholder)
    and not exists (from problems p where p.rejected and p.step is null and p.job_id = s.job_id)
