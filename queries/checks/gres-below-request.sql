/*
summary = "A job is recorded with less of a GRES than it requested."
severity = "error"
needs = ["ReqTRES", "AllocTRES"]
why = """
Slurm starts a job only with all that it asked for. From 23.02.4 it records too few for a job that holds a GRES both on \
nodes that give it a type and on nodes that do not: two GPUs are booked as one."""
exceptions = """
A job that shrank. A no_consume GRES. With --gpus-per-socket a job can really get fewer GPUs than its ReqTRES, though \
never fewer than one a node. That option may be in a script, so a shortfall that it could explain is `info`, or a \
warning if the command line asks for GPUs in another way. It stays `info` with --gpus-per-node, which --gres replaces \
without lowering ReqTRES, and with --gpus-per-task under --overcommit. Where AllocTRES is what the line asks for, it is \
ReqTRES that is too high, and the charge is right; that is `info` if `scontrol update` may have changed the nodes."""
remedy = "Unless AllocTRES is what the command line asks for, bill the requested count, and give every node's GRES a Type in gres.conf."
*/
with by_node as (
    select run, tres, asked, option, may_be_stale from job_gres_asked where per_node > 0 and name = 'gres/gpu' and allocated < requested
)
select run_id, tres, requested as expected, 'ReqTRES' as expected_from, allocated as actual,
    case
        when name <> 'gres/gpu' or type is null and allocated < allocated_nodes then 'error'
        when option = '--gpus-per-node' and allocated % nullif(allocated_nodes, 0) = 0 then 'info'
        when may_be_stale or allocated = asked and contains(submit_line, ' --gpus-per-n') then 'info'
        when contains(submit_line, ' --gpus-per-t') and regexp_matches(submit_line, ' (--overc|-O)') then 'info'
        when regexp_matches(submit_line, ' (--gres[= ]\S*gpu|--gpus(-per-node|-per-task)?[= ]|-G)') then 'warning'
        else 'info'
    end as severity,
    case
        when allocated_nodes > 1 and severity = 'error' then booked_too_low(name)
        when allocated = asked then format('ReqTRES has more {} than the command line asks for', name)
        else format('Less {} is recorded than was requested', name)
    end as cause,
    format('ReqTRES has {}={}, but AllocTRES has {}', tres, requested, allocated) as message,
    if(allocated = asked, 0, null) as hours_at_stake
from request_differences left join by_node using (run, tres)
where starts_with(name, 'gres/') and allocated between 1 and requested - 1 and not was_resized
    and not (severity <> 'error' and coalesce(contains(submit_line, ' --gpus-per-s'), false))
qualify type is null or not bool_or(type is null) over (partition by run, name)
