/*
summary = "A step holds more than its job."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "steps"]
starts_from = "step_pair_differences"
why = """
A step runs inside its job's allocation, so one of the two records is wrong, and usually it is the job's, which is \
the one that is billed. Slurm 23.02.4 and later record too few of a GRES for a job that holds it both on nodes that \
give it a type and on nodes that do not."""
exceptions = """
CPUs under --overcommit; more CPUs on a numbered step is only a warning, since the records need not show that \
option. A --core-spec or --thread-spec below the node's own gives the steps CPUs that the job is not charged for. \
That may be in a script, so a few more are `info` for a job that may hold whole nodes. A numbered step that counts every \
thread of a job that asked for one on each core. A type that the job lacks is `info` if it has as many GPUs \
of no type, since tracking can begin while it runs. Memory where it is not a \
consumable resource. Steps that started after a resize. The extern step has its own check."""
remedy = """
The ledger weighs the job's records against each other; `tresaudit show` gives its verdict. Compare with `scontrol \
-dd show job` while such a job runs."""
*/
with excesses as materialized (
    select run, run_id, step, tres, name, type, step_count, job_count, job_nodes, job_state, job_alloc_set, job_req_set, tasks
    from step_differences
    where step_count > coalesce(job_count, 0) and step <> 'extern' and not is_after_resize and name <> 'billing'
        and not (tres = 'mem' and job_count is null)
        and not (job_count is not distinct from 0 and starts_with(name, 'gres/') and not is_device(name))
), allowed_cpus as (
    select e.run, e.step, tres from excesses e
    left join record_options o on o.run = e.run and coalesce(o.step, e.step) = e.step
    where tres = 'cpu' and (is_numbered(e.step) and (tasks > job_count or option = 'overcommit')
        or is_numbered(e.step) and o.step is null and option = 'one-thread'
            and may_be_threads_of(job_count, step_count, step_count)
        or o.step is null and option in ('core-spec', 'thread-spec'))
)
select run_id, step, e.tres, step_count as expected, 'AllocTRES of ' || record_name(step) as expected_from,
    coalesce(job_count, 0) as actual,
    case
        when type is not null and job_count is null and step_count <= (
            select untyped - typed from gres_sums s where s.set_id = job_alloc_set and s.name = e.name) then 'info'
        when e.tres <> 'cpu' or job_state = 'RESIZING' and not is_numbered(step) then 'error'
        when may_differ_by_specialized(job_count, step_count) and job_count is distinct from req.cpus
            and coalesce(step_count <= capacity and may_differ_by_specialized(job_count, capacity), true) then 'info'
        when is_numbered(step) then 'warning'
        else 'error'
    end as severity,
    case
        when job_state = 'RESIZING' then overwritten_by_resize()
        when is_device(name) and job_nodes > 1 and job_count > 0 then booked_too_low(name)
        else format('A step holds more {} than its job', name)
    end as cause,
    format('{} holds {}={}, but the job is recorded with {}', record_name(step), e.tres, step_count, actual) as message
from excesses e anti join allowed_cpus using (run, step, tres)
left join tres_sets req on req.set_id = job_req_set left join placed_runs p using (run)
left join list_capacity c on c.snapshot = p.snapshot and c.node_set = p.node_set and c.tres = e.tres
