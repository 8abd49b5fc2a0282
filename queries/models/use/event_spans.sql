/*
row = "An event of a cluster that has runs, under the name that the runs give it, with the time until which it counts."
kind = "view"
*/
with named_events as (
    -- A listing without Cluster has the same events as one with it.
    from events qualify cluster is not null or count(cluster) over () = 0
), spans as (
    -- An open event that a later listing lacks ended at some time after it was last seen.
    select cluster, kind, tres, start_time as from_time,
        least(
            coalesce(end_time, if(observed_at < max(observed_at) over of_cluster, observed_at, 'infinity')),
            lead(start_time) over (partition by cluster, node, kind = 'unread' order by start_time)) as until_time
    from named_events window of_cluster as (partition by cluster)
    union all by name
    -- The jobs of the same audit can have been read a little later.
    select cluster, 'unread' as kind, max(observed_at) + to_hours(1) as from_time, 'infinity'::timestamptz as until_time
    from named_events group by cluster
)
select clusters.cluster, e.* exclude (cluster)
from spans e cross join cluster_extents clusters
-- Where either side names no cluster, they are of the same one if there is no other.
where coalesce(
    e.cluster = lower(clusters.cluster),
    (select count(distinct cluster) <= 1 from events) and (select count(distinct cluster) <= 1 from cluster_runs))
