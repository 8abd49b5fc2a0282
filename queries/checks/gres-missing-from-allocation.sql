/*
summary = "A GRES or licence that was requested is missing from the allocation."
severity = "error"
doubts = "count"
needs = ["ReqTRES", "AllocTRES"]
starts_from = "request_pair_differences"
why = "A job does not start without what it asked for, so it held this and is not charged for it."
exceptions = """
A job that never started. \
A no_consume GRES is there with a count of 0. A resize can give up the nodes of one type. Licences can be \
alternatives, so they are a warning, and only when none is allocated. They are `info` where the command line names \
alternatives, since the one that was given may not be tracked. ReqTRES keeps a licence that `scontrol update` \
took from a waiting job, so after a wait it is `info`, unless an earlier run of the job held one. With \
--gpus-per-socket and --cpus-per-gpu on its line a job can really start without a GPU, which is `info`."""
remedy = "The ledger has the requested count. See whether AccountingStorageTRES changed while the job waited."
*/
with licensed_runs as (
    select cluster, job_id, submit_time from job_rows
    where alloc_set in (select set_id from tres_sets where contains(text, 'license/'))
), with_alternatives as (
    select run from job_rows
    where req_set in (select set_id from tres_sets where contains(text, 'license/'))
        and regexp_matches(submit_line, ' (-L ?|--lic\w*[= ])[^ ]*\|')
)
select run_id, tres, requested as expected, 'ReqTRES' as expected_from, 0 as actual,
    case
        when name = 'gres/gpu' and run in (from jobs_with_option(['gpus-per-socket']))
            and run in (from jobs_with_option(['cpus-per-gpu'])) then 'info'
        when starts_with(name, 'gres/') then 'error'
        when run in (from with_alternatives) then 'info'
        when seconds_between(submit_time, start_time) > time_to_update_s() and not exists (
            from licensed_runs earlier
            where earlier.job_id = d.job_id and earlier.cluster is not distinct from d.cluster
                and earlier.submit_time < d.submit_time) then 'info'
        else 'warning'
    end as severity,
    format('{} was requested but is not in AllocTRES', name) as cause,
    format('ReqTRES has {}={}, and AllocTRES has none', tres, requested) as message
from request_differences d join tres_sets alloc on alloc.set_id = alloc_set
where requested > 0 and (allocated is null or allocated = 0 and is_device(name))
    and not (was_resized and type is not null)
    and (starts_with(name, 'gres/') or starts_with(name, 'license/') and not contains(alloc.text, 'license/'))
-- A type that is wrong along with its total is the same fault.
qualify type is null or not bool_or(type is null) over (partition by run, name)
