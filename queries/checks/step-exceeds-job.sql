/*
summary = "A step holds more than its job."
severity = "error"
needs = ["AllocTRES", "steps"]
why = """
A step runs inside its job's allocation, so one of the two records is wrong, and usually it is the job's, which is the \
one that is billed. Slurm 23.02.4 and later record too few of a GRES for a job that holds it both on nodes that give it \
a type and on nodes that do not."""
exceptions = """
CPUs under --overcommit; more CPUs on a numbered step is only a warning, since the records need not show that option. \
Memory where it is not a consumable resource. Steps that started after a resize. The extern step has its own check."""
remedy = """
Bill the step's count. If the job spans typed and untyped nodes, give every node's GRES a Type in gres.conf. If \
AccountingStorageTRES changed while the job ran, nothing more is needed. If it is only an --overlap step that has \
twice the job's GPUs, Slurm 22.05 counted them twice, and the job's count is right."""
*/
select run_id, step, tres, step_count as expected, 'AllocTRES of ' || record_name(step) as expected_from,
    coalesce(job_count, 0) as actual,
    if(tres = 'cpu' and is_numbered(step), 'warning', 'error') as severity,
    case
        when job_state = 'RESIZING' then overwritten_by_resize()
        when is_device(name) and job_nodes > 1 and job_count > 0 then booked_too_low(name)
        else format('A step holds more {} than its job', name)
    end as cause,
    format('{} holds {}={}, but the job is recorded with {}', record_name(step), tres, step_count, coalesce(job_count, 0)) as message
from step_differences
where step_count > coalesce(job_count, 0) and step <> 'extern' and not is_after_resize and name <> 'billing'
    and not (tres = 'mem' and job_count is null)
    and not (job_count is not distinct from 0 and starts_with(name, 'gres/') and not is_device(name))
    and not (tres = 'cpu' and is_numbered(step) and (
        coalesce(tasks > job_count, false) or regexp_matches(concat(submit_line, ' ', job_submit_line), ' (--overc|-[a-zA-Z]*O)')))
