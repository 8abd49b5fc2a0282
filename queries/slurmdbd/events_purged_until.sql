-- The end of the last hour in which Slurm has summed up more down time than its events now explain.
-- A purge takes the events that ended first. A TRES string begins `1=CPUS`.
select time_start + 3600 from {usage_hour_table} rolled
where id_tres = 1 and down_secs > 0 and time_start >= {first}
    and time_start < (select coalesce(min(time_end), unix_timestamp()) from {event_table} where time_end > 0)
    and down_secs / 3600 > (
        select coalesce(sum(substring_index(substring(tres, 3), ',', 1)), 0) from {event_table}
        where (node_name <> '' or state <> 0) and time_start < rolled.time_start + 3600)
order by time_start desc limit 1
