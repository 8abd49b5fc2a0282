/*
summary = "A job's GRES count is not what its command line asks for."
severity = "warning"
doubts = "count"
needs = ["AllocTRES", "SubmitLine"]
why = "An option on the command line beats the script and the environment, and its total follows from the job's nodes."
exceptions = """
Filters and `scontrol update` change a request but not its SubmitLine. So where both ReqTRES and AllocTRES differ \
from the line, that is `info` for a job that waited and on a cluster with a job_submit or cli_filter plugin, and an \
error only where `scontrol show config` shows no such plugin. A script can raise a count per task and replace \
--gpus-per-node. Without ReqTRES, more than the line asks for is `info`, since the job may hold whole nodes."""
remedy = "Compare with `tresaudit explain` for the line and with `scontrol -dd show job` for a like job, or run `tresaudit probe`."
*/
with judged as (
    select *, case
        when abs(allocated - asked) <= rounding then if(
            requested < asked - rounding and requested_nodes = nodes and (fixes_nodes or nodes = 1 or per_node is null),
            'ReqTRES', null)
        when abs(requested - asked_at_first) <= rounding
            then if(allocated between requested and asked, 'AllocTRES', null)
        -- No update leaves a job that asked for GPUs on each node with fewer than it has nodes.
        when req_set is null and tres = 'gres/gpu' and per_node > 0 and allocated < nodes then 'AllocTRES'
        when allocated < asked then 'both'
        when is_exact and req_set is not null then 'both'
        when is_exact and not is_exclusive then 'excess'
    end as wrong
    from job_gres_asked where asked > 0 and (requested > 0 or req_set is null) and allocated > 0 and not was_resized
)
select run_id, tres, asked as expected, option || ' in SubmitLine' as expected_from,
    if(wrong = 'ReqTRES', requested, allocated) as actual,
    case
        when wrong = 'AllocTRES' then if(has_filters, 'warning', 'error')
        when wrong = 'ReqTRES'
            then if(is_exclusive or has_filters or may_be_stale or option = '--gpus-per-node', 'info', 'warning')
        when wrong = 'excess' or option = '--gpus-per-node' or is_exclusive and allocated > asked then 'info'
        when may_be_resized and per_node is null and line_severity = 'error' then 'warning'
        else line_severity
    end as severity,
    case
        when wrong = 'AllocTRES' then booked_too_low(name)
        when wrong = 'excess' then format('More {} is recorded than the command line asks for', name)
        when severity = 'info' then format('The request for {} was changed after the command line', name)
        else format('{} is not recorded as the command line asks', name)
    end as cause,
    format('{} comes to {}={} on the job''s nodes, but {} {}', option, tres, asked,
        coalesce('ReqTRES has ' || requested || ' and AllocTRES', 'AllocTRES has'), allocated) as message,
    if(wrong = 'ReqTRES' or severity = 'info', 0, null) as hours_at_stake,
    'the command line' as witness, nullif(asked, requested) as witness_count
from judged where wrong is not null
-- A type that is wrong along with its total is the same fault.
qualify type is null or not bool_or(type is null) over (partition by run, name)
