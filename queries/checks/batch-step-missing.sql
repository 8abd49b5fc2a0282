/*
summary = "A batch job that ran has no batch step."
severity = "warning"
needs = ["steps", "SubmitLine"]
starts_from = "runs_without_batch_step"
why = "Step records are the first that the controller drops when its queue to slurmdbd is full. Jobs may be next."
exceptions = """
Jobs of srun, salloc and `sbatch --external`, later components of a heterogeneous job, records that a resize opened, \
launches that failed, AccountingStorageEnforce=nosteps, and jobs from before or after the steps that were listed, \
which a window or a purge explains."""
remedy = "Look for an outage of slurmdbd and for `MaxDBDMsgs` in slurmctld's log."
*/
select run_id, 'batch' as step, 'a batch step' as expected, 'SubmitLine' as expected_from, 'none' as actual,
    'the job was submitted with sbatch and ran, but has no batch step' as message
from job_rows join runs_without_batch_step using (run)
where command_of(submit_line) = 'sbatch'
    and (state in ('COMPLETED', 'TIMEOUT', 'OUT_OF_MEMORY')
            and (start_time is not null or node_list is not null or submit_time is null)
        or numbered_steps > 0)
    and (not contains(job_id, '+') or ends_with(job_id, '+0')) and run not in (select run from perhaps_resized_runs)
    and run not in (from jobs_with_option(['external']))
    and has_settled(source, observed_at, start_time)
    and run not in (select run from run_settings where not stores_steps)
