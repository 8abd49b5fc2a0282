-- A job that was last seen waiting or running is in every later period, of which it tells nothing.
with seen as (
    select cluster, coalesce(start_time, submit_time, end_time) as first,
        coalesce(end_time, if(submit_time is not null or start_time is not null, observed_at, null)) as last
    from jobs
    where coalesce(last >= getvariable('period_start'), true)
), of_clusters as (
    select cluster, count(*) as jobs, min(first) as first, max(last) as last from seen group by cluster
)
select coalesce(sum(jobs), 0)::bigint as jobs, min(first) as first, max(last) + to_seconds(1) as last,
    coalesce(list(cluster order by cluster) filter (cluster is not null), []) as clusters
from of_clusters
