-- A run's corrected hours are shared among the bars in proportion to its time in each.
with spans as (
    select *, unnest(range(first_bar, if(last is null, first_bar, bar_of(last)) + 1)) as bar from report_runs
), shares as (
    select *, if(last is null, 1, (least(last, until) - greatest(first, since)) / (last - first)) as share
    from spans join bars using (bar)
)
select bar, sum(columns('^(gpus|mps|shards|cpus)$') * share) as "\1" from shares group by bar
