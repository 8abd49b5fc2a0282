/*
summary = "The batch step of a one-node job holds less than the job."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "steps"]
starts_from = "step_pair_differences"
why = "The batch step, like salloc's interactive step, holds everything that the job has on its node."
exceptions = """
Billing, energy, licences and burst buffers are the job's alone. A step can have no memory, and no entry for a GRES \
without device files. Releases before 20.11 give it no GRES at all, so a missing one is a warning. It has fewer CPUs \
where it counts cores and the job counts threads, and under --core-spec or --thread-spec. Those may be in a script, \
so it is `info` if the job may hold its whole node and the step has the CPUs that were requested."""
remedy = "Compare with `scontrol -dd show job` for a like job, and check that AccountingStorageTRES has the untyped name."
*/
with shortfalls as materialized (
    select run, run_id, step, tres, name, job_count, step_count, job_req_set from step_differences
    where step in ('batch', 'interactive') and job_nodes = 1 and coalesce(step_count, 0) < job_count
        and job_state is distinct from 'RESIZING'
        and (tres = 'cpu' or is_device(name) or (tres = 'mem' or starts_with(name, 'gres/')) and step_count > 0)
        and not coalesce(tres = 'cpu' and may_be_threads_of(step_count, job_count, job_count), false)
)
select run_id, step, s.tres, job_count as expected, 'AllocTRES of the job' as expected_from,
    coalesce(step_count, 0) as actual,
    case
        when step_count is null then 'warning'
        when s.tres = 'cpu' and step_count >= coalesce(req.cpus, 1)
            and coalesce(may_be_all_cpus(job_count, capacity), true) then 'info'
        else 'error'
    end as severity,
    format('The batch step of a one-node job holds less {} than the job', name) as cause,
    format('the job has {}={} on its one node, but {} has {}', s.tres, job_count, record_name(step), actual) as message
from shortfalls s left join tres_sets req on req.set_id = job_req_set left join placed_runs p using (run)
left join list_capacity c on c.snapshot = p.snapshot and c.node_set = p.node_set and c.tres = s.tres
where not (s.tres = 'cpu' and run in (from jobs_with_option(['core-spec', 'thread-spec'])))
