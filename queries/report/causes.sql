-- The causes of open faults: the new ones first, then by their effect on the charge.
create or replace table report_causes as
with by_cause as (
    select cause, min(cause_id) as cause_id, min(bug_id) as bug_id, min(rank) as rank, count(*) as faults,
        count(*) filter (status = 'new') as new, bool_and(is_of_job) as is_of_jobs, sum(effect) as effect,
        count(*) filter (is_unknown and change is null) as unknown, bool_and(charge_stands) as charge_stands,
        count(*) filter (change is null and not charge_stands and (is_unknown or stake is not null)) as unsettled,
        list_sort(list_distinct(flatten(list(distinct checks)))) as checks, max(stake) as largest_stake,
        usage_figures(change.gpus, run_id) as gpus, usage_figures(change.mps, run_id) as mps,
        usage_figures(change.shards, run_id) as shards, usage_figures(change.cpus, run_id) as cpus,
        usage_figures(change.billing, run_id) as billing, min(occurred_at) as first, max(occurred_at) as last
    from report_faults where is_open group by cause
)
select *, ['error', 'warning', 'info'][rank] as severity,
    row_number() over (
        order by rank = 3, new = 0, effect desc, unknown desc, charge_stands, largest_stake desc, rank, faults desc,
            cause
    ) as place
from by_cause;
