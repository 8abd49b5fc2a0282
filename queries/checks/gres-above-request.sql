/*
summary = "A job is recorded with more of a GRES than it requested."
severity = "warning"
doubts = "count"
needs = ["ReqTRES", "AllocTRES"]
starts_from = "request_pair_differences"
why = "The job is charged for what it probably did not hold, or its request was recorded too low."
exceptions = """
A whole-node job is given every GRES of its nodes, a count per node grows with extra nodes, and --gpus-per-socket \
can give more. These options may be in a script. So it is a warning only where the nodes' description or the job's \
few CPUs rule out whole nodes, and the command line rules out sockets. Otherwise it is `info` if the CPUs did not \
grow too. So is a job with --gpus-per-task and --cpus-per-gpu, to which Slurm can really give more, and one that has \
what its line asks for on each node, if `scontrol update` may have added nodes."""
remedy = "Compare with `scontrol -dd show job` for a like job. Check that AccountingStorageTRES did not change while the job waited."
*/
with excess as (
    select d.*, alloc.cpus as allocated_cpus, alloc.cpus > req.cpus as has_more_cpus,
        a.asked is not null as is_on_the_line,
        coalesce(a.option = '--gpus-per-task' and a.cpus_per_gpu > 0 or a.may_be_stale, false) as may_be_right,
        case
            when allocated_nodes <= d.requested_nodes or a.option = '--gpus' then coalesce(d.requested, 0)
            else ceil(coalesce(d.requested, 0) / d.requested_nodes)::hugeint * allocated_nodes
        end as at_most
    from request_differences d
    join tres_sets alloc on alloc.set_id = d.alloc_set join tres_sets req on req.set_id = d.req_set
    left join job_gres_asked a on a.run = d.run and a.tres = d.tres
    where starts_with(d.name, 'gres/') and d.allocated > at_most and (d.type is null or d.requested > 0)
        and not d.was_resized and state is distinct from 'RESIZING'
        and d.run not in (from jobs_with_option(['exclusive', 'gpus-per-socket']))
), judged as (
    select e.*, c.capacity,
        coalesce(
            may_be_all_cpus(allocated_cpus, cpu.capacity) and allocated >= c.capacity or allocated_cpus = cpu.capacity,
            allocated >= c.capacity, allocated_cpus > allocated_nodes, true) as may_be_whole,
        name = 'gres/gpu' and requested > 0 and not is_on_the_line as may_be_by_socket
    from excess e left join placed_runs p using (run)
    left join list_capacity c on c.snapshot = p.snapshot and c.node_set = p.node_set and c.tres = e.tres
    left join list_capacity cpu on cpu.snapshot = p.snapshot and cpu.node_set = p.node_set and cpu.tres = 'cpu'
)
select run_id, tres, at_most as expected, 'ReqTRES' as expected_from, allocated as actual,
    if(may_be_whole or may_be_by_socket or may_be_right, 'info', 'warning') as severity,
    format('More {} is recorded than was requested', name) as cause,
    format('ReqTRES has {}={}, but AllocTRES has {}', tres, coalesce(requested, 0), allocated) as message
from judged where not (may_be_whole and (capacity is not null or has_more_cpus))
-- A type that is wrong along with its total is the same fault.
qualify type is null or not bool_or(type is null) over (partition by run, name)
