with of_clusters as (
    select cluster, count(*) as jobs, min(coalesce(start_time, submit_time, end_time)) as first,
        max(coalesce(end_time, if(submit_time is not null or start_time is not null, observed_at, null))) as last
    from jobs group by cluster
)
select coalesce(sum(jobs), 0)::bigint as jobs, min(first) as first, max(last) + to_seconds(1) as last,
    coalesce(list(cluster order by cluster) filter (cluster is not null), []) as clusters
from of_clusters
