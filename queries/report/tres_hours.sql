-- Hours within each cluster's window. Runs without any time count whole.
with clipped as (
    select coalesce(usage.cluster, '') as cluster, cpus, mem_mib, nodes, billing, gpus, mps, shards,
        greatest(0, epoch(least(until_time, until)) - epoch(greatest(from_time, since))) as inside_s,
        since is null or not has_place_in_time(submit_time, start_time, end_time, elapsed_s) as counts_whole,
        seconds / 3600 * if(counts_whole, 1, inside_s / (epoch(until_time) - epoch(from_time))) as hours
    from usage left join metric_windows w on w.cluster = coalesce(usage.cluster, '')
)
select cluster, sum(cpus * hours) as cpu, sum(mem_mib * hours) as mem, sum(nodes * hours) as node, sum(billing * hours) as billing,
    sum(gpus * hours) as "gres/gpu", sum(mps * hours) as "gres/mps", sum(shards * hours) as "gres/shard"
from clipped group by cluster
