/*
summary = "A step has no job."
severity = "warning"
rechecked = """
finding.run_id is not null or exists (from job_rows j where j.selected and j.was_read and j.cluster is not distinct \
from finding.cluster and j.end_time <= finding.occurred_at)"""
starts_from = "orphan_runs"
why = "The job's record was lost, so it is not charged; or the file was cut or filtered by hand."
exceptions = """
Steps whose job row could not be read, which is a finding of its own. PurgeJobAfter leaves a job's steps behind, so \
steps of a purged time, or older than every finished job, are one `info` for their cluster."""
remedy = "Export the records again with `sacct -D -j`. If the job is still missing, bill it from its steps."
*/
with orphan_steps as materialized (
    select *, run in (from purged_runs) as is_purged from run_steps s
    where run in (from orphan_runs)
        and not exists (from problems p where p.rejected and p.step is null and p.job_id = s.job_id)
)
select run_id, step, 'a job' as expected, 'every step has a job' as expected_from, 'none' as actual,
    start_time as occurred_at, main_tres(gpus) as tres, main_hours(gpus, cpus, elapsed_s) as hours_at_stake,
    record_name(step) || ' is recorded, but its job is not' as message
from orphan_steps where not is_purged
union all by name
select cluster, 'purged' as rule, 'a job' as expected, 'every step has a job' as expected_from, 'none' as actual,
    max(end_time) as occurred_at, 'info' as severity, 'Steps remain of jobs that were purged' as cause,
    format('steps remain of jobs that seem to have been purged: {} in all', count(*)) as message
from orphan_steps where is_purged and selected is not false group by cluster
