/*
summary = "The batch step of a one-node job holds less than the job."
severity = "error"
needs = ["AllocTRES", "steps"]
why = "The batch step, like salloc's interactive step, holds everything that the job has on its node."
exceptions = """
Billing, energy, licences and burst buffers are the job's alone. A step can have no memory, and no entry for a GRES \
without device files. Releases before 20.11 give it no GRES at all, so a missing one is a warning."""
remedy = "Compare with `scontrol -dd show job` for a like job, and check that AccountingStorageTRES has the untyped name."
*/
select run_id, step, tres, job_count as expected, 'AllocTRES of the job' as expected_from, coalesce(step_count, 0) as actual,
    if(step_count is null, 'warning', 'error') as severity,
    format('The batch step of a one-node job holds less {} than the job', name) as cause,
    format('the job has {}={} on its one node, but {} has {}', tres, job_count, record_name(step), coalesce(step_count, 0)) as message
from step_differences
where step in ('batch', 'interactive') and job_nodes = 1 and coalesce(step_count, 0) < job_count
    and job_state is distinct from 'RESIZING'
    and (tres = 'cpu' or is_device(name) or (tres = 'mem' or starts_with(name, 'gres/')) and step_count > 0)
