-- By the columns that the totals add up, in which a GRES that is recorded only by type has its count too.
with of_runs as (
    select coalesce(cluster, '') as cluster, run_id, sum(cpus * seconds) as cpu, sum(mem_mib * seconds) as mem,
        sum(nodes * seconds) as node, sum(billing * seconds) as billing, sum(gpus * seconds) as "gres/gpu",
        sum(mps * seconds) as "gres/mps", sum(shards * seconds) as "gres/shard"
    from bookings where booking <> 'recorded' group by all
), differences as (
    unpivot of_runs on columns(* exclude (cluster, run_id)) into name tres value difference
)
select cluster, tres, if(difference > 0, 'up', 'down') as direction, round(sum(abs(difference)), 3) as seconds
from differences where difference <> 0 group by all
