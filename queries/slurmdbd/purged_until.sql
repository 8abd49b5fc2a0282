-- The earliest End, if Slurm has summed up usage from before its oldest job: then the older jobs were purged.
select coalesce((select min(time_end) from {job_table} where time_end > 0), time_start + 3600)
from {usage_hour_table}
where id_tres = 1 and alloc_secs > 0
    and time_start + 3600 <= coalesce((select min(time_eligible) from {job_table} where time_eligible > 0), {now})
order by time_start desc limit 1
