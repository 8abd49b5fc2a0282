with used as (
    select case grouping(account, "partition") when 1 then 'account' when 2 then 'partition' else 'all' end as kind,
        coalesce(account, "partition") as name, count(*) as runs,
        sum(gpus * hours) as gpus, sum(mps * hours) as mps, sum(shards * hours) as shards, sum(cpus * hours) as cpus
    from report_runs group by grouping sets (account, "partition", ())
)
from used order by kind, gpus desc, cpus desc, name
