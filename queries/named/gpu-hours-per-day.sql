/*
summary = "GPU, MPS, shard and CPU hours for each local day."
*/
select day, sum(gpus * seconds) / 3600 as gpu_hours, sum(mps * seconds) / 3600 as mps_hours,
    sum(shards * seconds) / 3600 as shard_hours, sum(cpus * seconds) / 3600 as cpu_hours
from daily_usage group by day order by day
