create or replace table report_alike_faults as
select cause, checks, rank, status, is_open, is_lone, is_of_job, is_unknown, charge_stands, corrected_run,
    stake.priority, stake.tres, count(*) as faults, sum(effect) as effect, sum(stake.hours) as hours,
    max(stake.hours) as largest_hours, min(occurred_at) as first, max(occurred_at) as last
from report_weighed_faults group by all;

-- The causes of open faults: the new ones first, then by their effect on the charge.
create or replace table report_causes as
with alike as (
    select fault.*, gpus, mps, shards, cpus, billing, coalesce(is_corrected, false) as is_corrected,
        if(change.is_corrected, change.is_unknown, not charge_stands and (fault.is_unknown or tres is not null)) as is_unsettled
    from report_alike_faults fault left join report_changes change on run_id = corrected_run where is_open
), by_cause as (
    select cause, min(rank) as rank, total(faults) as faults, total_where(alike.faults, status = 'new') as new,
        total_where(alike.faults, is_unknown and not is_corrected) as unknown,
        total_where(alike.faults, is_unsettled) as unsettled,
        bool_and(is_of_job) as is_of_jobs, bool_and(charge_stands) as charge_stands, sum(effect) as effect,
        list_sort(list_distinct(split(string_agg(distinct checks, '/'), '/'))) as checks,
        max((priority, largest_hours, tres)) filter (tres is not null) as largest_stake,
        usage_figures(gpus, corrected_run) as gpus, usage_figures(mps, corrected_run) as mps,
        usage_figures(shards, corrected_run) as shards, usage_figures(cpus, corrected_run) as cpus,
        usage_figures(billing, corrected_run) as billing, min(first) as first, max(last) as last
    from alike group by cause
), diagnoses as (
    select cause, min(cause_id) as cause_id, min(bug_id) as bug_id from report_covered where is_open group by cause
)
select * exclude (largest_stake), severity_of(rank) as severity,
    row_number() over (
        order by rank = 3, new = 0, effect desc, unknown desc, charge_stands, largest_stake desc, rank, faults desc,
            cause
    ) as place
from by_cause join diagnoses using (cause);
