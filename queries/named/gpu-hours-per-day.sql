/*
summary = "GPU, MPS, shard and CPU hours for each local day."
*/
select day,
    recorded_hours(gpus, seconds, booking) as gpu_hours,
    recorded_hours(mps, seconds, booking) as mps_hours,
    recorded_hours(shards, seconds, booking) as shard_hours,
    recorded_hours(cpus, seconds, booking) as cpu_hours,
    corrected_hours(gpus, seconds) as corrected_gpu_hours,
    hours_difference(gpus, seconds, booking) as gpu_hours_difference,
    corrected_hours(mps, seconds) as corrected_mps_hours,
    hours_difference(mps, seconds, booking) as mps_hours_difference,
    corrected_hours(shards, seconds) as corrected_shard_hours,
    hours_difference(shards, seconds, booking) as shard_hours_difference,
    corrected_hours(cpus, seconds) as corrected_cpu_hours,
    hours_difference(cpus, seconds, booking) as cpu_hours_difference,
    count(*) filter (is_unknown) as unknown_runs
from daily_bookings group by day order by day
