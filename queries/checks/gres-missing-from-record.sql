/*
summary = "A job asked for a GRES that its record does not have at all."
severity = "warning"
doubts = "count"
needs = ["AllocTRES", "SubmitLine"]
why = """
Slurm records only the GRES that AccountingStorageTRES names. Without the entry, the job's request, allocation and \
steps agree with each other, and its GPUs are charged to nobody."""
exceptions = """
A GRES other than gpu, mps and shard is `info`, since many are not meant to be charged. So is a lone job that \
waited, because `scontrol update` may have dropped its request, and one whose request a job_submit or cli_filter \
plugin may have replaced: it holds another kind of GPU share, or the config shows a plugin and that the GRES was \
tracked. It is an error only if `scontrol show config` shows neither the entry nor such a plugin. A request in a \
script leaves no trace here."""
remedy = """
Check that AccountingStorageTRES had the GRES when the job ran. The ledger has the count that the job asked for."""
*/
with asked as (
    select a.*, requested is null and allocated is null as is_missing, d.snapshot as judged_by
    from job_gres_asked a left join described_runs d using (run)
    where type is null
        and name in (select name from job_request_counts where type is null and requested is null and allocated is null)
), stretches as (
    -- Only ReqTRES shows what was tracked when a job was submitted.
    select *,
        count(if(req_set is null, allocated, requested)) over (partition by cluster, name order by submit_time, run)
            as recorded_before
    from asked
), missing as (
    select *, recorded_before > 0 and count(distinct job_number(job_id)) over stretch = 1 as is_alone,
        (
            select bool_or(list_contains(tracked, name)) from submit_filters f
            where coalesce(lower(f.cluster) = lower(s.cluster), true)
        ) as is_tracked_now,
        exists (
            from snapshots join tracked_tres t using (snapshot)
            where snapshot = s.judged_by and t.tres = s.name and doubt is null
        ) as was_tracked,
        -- Slurm refuses a request for two of GPUs, MPS and shards, so the other one has taken its place.
        exists (
            from tres_counts c where c.set_id = s.alloc_set and is_device(c.name) and c.count > 0
        ) and not coalesce(is_exclusive, false) as was_replaced
    from stretches s where is_missing window stretch as (partition by cluster, name, recorded_before)
)
select run_id, tres, coalesce(asked::varchar, 'at least 1') as expected, option || ' in SubmitLine' as expected_from,
    0 as actual,
    case
        when not is_device(name) then 'info'
        when not is_tracked_now then if(has_filters, 'warning', 'error')
        when has_waited and (is_alone or is_deferred) then 'info'
        when has_filters and (is_alone or was_tracked) or was_replaced and has_filters is not false then 'info'
        else 'warning'
    end as severity,
    if(coalesce(is_tracked_now, was_tracked or was_replaced and is_device(name)),
        format('{} is on the command line but not in the record', name), not_tracked(name)) as cause,
    format('{} asks for {}{}, which is {}', option, tres, coalesce('=' || asked, ''),
        if(req_set is null, 'not in AllocTRES', 'in neither ReqTRES nor AllocTRES')) as message,
    'the command line' as witness, if(was_resized, null, nullif(asked, 0)) as witness_count
from missing
