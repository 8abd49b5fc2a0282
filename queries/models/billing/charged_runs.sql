/*
row = """
A run that held something, on one `side`: `corrected`, and for one that `is_changed` also `recorded`. It has its \
`usage_factor`, and lasts from `first_s` to `last_s`."""
kind = "view"
*/
with runs_of_any_gpu_type as (
    -- The record has no GPUs, and the ledger knows only how many there were.
    select run_id from replaced_jobs join run_corrections using (run_id)
    where coalesce(gpus, 0) = 0 and corrected_counts['gres/gpu'] > 0
        and [name for name in map_keys(corrected_counts) if starts_with(name, 'gres/gpu:')] = []
), sides as (
    select * replace (if(run_id in (from runs_of_any_gpu_type), unknown_tres || ['gres/gpu:'], unknown_tres)
            as unknown_tres),
        'corrected' as side, basis <> 'recorded' as is_changed
    from spans_of('corrected_jobs')
    union all by name
    select *, 'recorded' as side, true as is_changed, false as is_time_unknown
    from spans_of('jobs') where run_id in (select run_id from corrected_jobs where basis <> 'recorded')
), started_runs as (
    -- Up to 21.08, a job that never started is listed as started at its end, with nothing allocated.
    select *, coalesce(first_s, epoch(end_time) - ran_s, epoch(submit_time)) as placed_s
    from sides
    -- One that was cancelled while it waited, and then requeued or taken out of its scrontab, even has an Elapsed: at
    -- most MinJobAge. With over an hour, it is rather a run whose allocation was lost.
    where ran_s > if(state in ('REQUEUED', 'CANCELLED') and alloc_tres_text = '' and node_list is null, 3600, 0)
        or is_time_unknown
        or start_time is not null and (cpus > 0 and node_list is not null or gpus is not null)
            and nodes is distinct from 0
), factor_periods as (
    select qos as factor_qos, usage_factor,
        if(row_number() over in_order = 1, '-infinity'::double, epoch(since)) as factor_since_s,
        coalesce(lead(epoch(since)) over in_order, 'infinity'::double) as factor_until_s
    from qos_factors window in_order as (partition by qos order by since)
)
select started_runs.* exclude (placed_s, first_s, last_s), usage_factor, placed_s is not null as is_dated,
    coalesce(placed_s, 0) as first_s, coalesce(placed_s, 0) + greatest(0, coalesce(last_s - first_s, ran_s)) as last_s
from started_runs left join factor_periods on lower(qos) = factor_qos
    and coalesce(placed_s, epoch(now())) >= factor_since_s and coalesce(placed_s, epoch(now())) < factor_until_s
