with typed as (
    select account, type, corrected_run, is_unknown,
        part.gpus * hours as gpus, part.mps * hours as mps, part.shards * hours as shards
    from report_allocations join gres_parts part using (gres)
), named as (
    select 'all' as kind, * from report_allocations
    union all by name select 'account' as kind, account as name, * from report_allocations
    union all by name select 'partition' as kind, "partition" as name, * from report_allocations
    union all by name select 'type' as kind, type as name, * exclude (type) from typed
    union all by name select 'account and type' as kind, account as name, * from typed where gpus <> 0
), of_runs as (
    select kind, name, type, corrected_run, bool_or(is_unknown) as is_unknown,
        sum(columns('^(gpus|mps|shards|cpus|billing)$')) as "\1"
    from named group by all
), figures as (
    select kind, name, type, count(*) filter (is_unknown) as unknown_runs,
        usage_figures(gpus, corrected_run) as gpus, usage_figures(mps, corrected_run) as mps,
        usage_figures(shards, corrected_run) as shards, usage_figures(cpus, corrected_run) as cpus,
        usage_figures(billing, corrected_run) as billing
    from of_runs group by kind, name, type
)
select *, coalesce(gpus.recorded > 0 or gpus.corrected > 0, false) as has_gpus
from figures order by kind, gpus.corrected desc, cpus.corrected desc, name, type
