-- A store of format 1 has findings without evidence. Until their jobs are audited again, what they doubt is unknown.
-- Nor do they say what that is, so these are the checks of that release that can doubt a charge.
with undiagnosed as (
    from findings_to_weigh
    where cause_id is null and resolved_at is null and severity <> 'info' and run_id is not null
        and run_id not in (select run_id from findings_to_weigh where doubts is not null and run_id is not null)
), doubted as (
    select *, case
        when check_id in (
            'end-before-start', 'job-open-past-limit', 'node-over-capacity', 'runaway-closed', 'runaway-job',
            'runs-overlap'
        ) or check_id = 'impossible-times' and step is null then [null]
        when check_id = 'allocation-missing' then [null, 'cpu', 'mem', 'gres/gpu', 'billing']
        when check_id in ('billing-differs-from-weights', 'billing-missing') then ['billing']
        when check_id = 'tracked-entry-missing' and rule = 'typed' then []
        when tres is not null and hours_at_stake > 0 and check_id in (
            'batch-differs-from-job', 'batch-share-does-not-fit', 'batch-share-impossible', 'batch-share-uneven',
            'controller-differs', 'extern-differs-from-job', 'gres-above-request', 'gres-below-request',
            'gres-differs-from-command', 'gres-missing-from-allocation', 'gres-missing-from-record',
            'gres-type-not-on-nodes', 'job-exceeds-nodes', 'node-count-mismatch', 'step-exceeds-job',
            'tracked-entry-missing', 'tres-per-differs', 'typed-exceeds-untyped'
        ) then [tres, 'billing']
    end::varchar[] as unknown_tres
    from undiagnosed
)
-- As in `corrections`, no TRES stands for the times.
select distinct run_id, cluster, job_id, submit_time, unnest(unknown_tres) as tres, 'unknown' as basis,
    'An earlier release of tresaudit flagged this job; audit it again.' as reason
from doubted
