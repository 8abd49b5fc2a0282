-- A run's corrected hours are shared among the bars in proportion to its time in each.
with spans as (
    select *, unnest(range(bar_of(first), bar_of(last) + 1)) as bar from report_runs where is_dated
), shares as (
    select bar, cpus, gpus, mps, shards,
        hours * if(last = first, 1, greatest(0, least(last, until) - greatest(first, since)) / (last - first)) as hours
    from spans join bars using (bar)
)
select bar, sum(gpus * hours) as gpus, sum(mps * hours) as mps, sum(shards * hours) as shards, sum(cpus * hours) as cpus
from shares group by bar
