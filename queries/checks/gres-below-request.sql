/*
summary = "A job is recorded with less of a GRES than it requested."
severity = "error"
doubts = "count"
needs = ["ReqTRES", "AllocTRES"]
starts_from = "request_pair_differences"
why = """
Slurm starts a job only with all that it asked for. From 23.02.4 it records too few for a job that holds a GRES both \
on nodes that give it a type and on nodes that do not: two GPUs are booked as one."""
exceptions = """
A job that shrank. A no_consume GRES. With --gpus-per-socket a job can really get fewer GPUs than its ReqTRES, \
though never fewer than one a node. That option may be in a script, so a shortfall that it could explain is `info`, \
or a warning if the command line asks for GPUs in another way. It stays `info` with --gpus-per-node, which --gres \
replaces without lowering ReqTRES, and with --gpus-per-task under --overcommit. Where AllocTRES is what the line \
asks for, it is ReqTRES that is too high, and the charge is right; that is `info` if `scontrol update` may have \
changed the nodes. None of this excuses a job that the description, or the records of other jobs, show to \
have been on both typed and untyped nodes."""
remedy = """
The ledger weighs the job's records against each other; `tresaudit show` gives its verdict. Compare with `scontrol \
-dd show job` while such a job runs."""
*/
with by_node as (
    select run, tres, asked, option, may_be_stale from job_gres_asked
    where per_node > 0 and name = 'gres/gpu' and allocated < requested
), shortfalls as (
    select *, run in (from jobs_with_option(['gpus-per-node'])) as has_gpus_per_node,
        run in (from jobs_with_option(['gpus-per-socket'])) as has_gpus_per_socket,
        run in (from jobs_with_option(['gpus-per-task']) intersect from jobs_with_option(['overcommit']))
            as overcommits_gpus,
        run in (select run from job_requests where names_gpus) as names_gpus
    from request_differences left join by_node using (run, tres) left join short_on_mixed_nodes using (run, tres)
    where starts_with(name, 'gres/') and allocated between 1 and requested - 1 and not was_resized
)
select run_id, tres, requested as expected, 'ReqTRES' as expected_from, allocated as actual,
    case
        when name <> 'gres/gpu' or type is null and allocated < allocated_nodes then 'error'
        when mixed_severity is not null then mixed_severity
        when option = '--gpus-per-node' and allocated % nullif(allocated_nodes, 0) = 0 then 'info'
        when may_be_stale or allocated = asked and has_gpus_per_node or overcommits_gpus then 'info'
        when names_gpus then 'warning'
        else 'info'
    end as severity,
    case
        when allocated_nodes > 1 and severity = 'error' or mixed_severity is not null then booked_too_low(name)
        when allocated = asked then format('ReqTRES has more {} than the command line asks for', name)
        else format('Less {} is recorded than was requested', name)
    end as cause,
    format('ReqTRES has {}={}, but AllocTRES has {}', tres, requested, allocated) as message,
    if(allocated = asked and mixed_severity is null, 0, null) as hours_at_stake
from shortfalls where severity = 'error' or mixed_severity is not null or not has_gpus_per_socket
-- A type that is wrong along with its total is the same fault.
qualify type is null or not bool_or(type is null) over (partition by run, name)
