/*
summary = "A job asked for a GRES that its record does not have at all."
severity = "warning"
needs = ["ReqTRES", "AllocTRES", "SubmitLine"]
why = """
Slurm records only the GRES that AccountingStorageTRES names. Without the entry, the job's request, allocation and steps \
agree with each other, and its GPUs are charged to nobody."""
exceptions = """
A GRES other than gpu, mps and shard is `info`, since many are not meant to be charged. So is a lone job that waited, \
because `scontrol update` may have dropped its request. It is an error only if `scontrol show config` shows neither the \
entry nor a job_submit or cli_filter plugin. A request in a script leaves no trace here."""
remedy = """
Add the GRES and each of its types to AccountingStorageTRES in slurm.conf, and restart slurmctld. Slurm does not \
correct past records: bill the expected count."""
*/
with asked as (
    select *, requested is null and allocated is null as is_missing from job_gres_asked
    where type is null and req_set is not null
        and name in (select name from job_request_counts where type is null and requested is null and allocated is null)
), stretches as (
    select *, count(requested) over (partition by cluster, name order by submit_time, run) as recorded_before
    from asked
), missing as (
    select *, recorded_before > 0 and count(distinct job_number(job_id)) over (partition by cluster, name, recorded_before) = 1
        as is_alone,
        (
            select bool_or(list_contains(tracked, name)) from submit_filters f
            where coalesce(lower(f.cluster) = lower(s.cluster), true)
        ) as is_tracked_now
    from stretches s where is_missing
)
select run_id, tres, coalesce(asked::varchar, 'at least 1') as expected, option || ' in SubmitLine' as expected_from, 0 as actual,
    case
        when not is_device(name) then 'info'
        when not is_tracked_now then if(has_filters, 'warning', 'error')
        when has_waited and (is_alone or is_deferred) or has_filters and is_tracked_now and is_alone then 'info'
        else 'warning'
    end as severity,
    not_tracked(name) as cause,
    format('{} asks for {}{}, which is in neither ReqTRES nor AllocTRES', option, tres, coalesce('=' || asked, '')) as message
from missing
