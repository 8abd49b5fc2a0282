-- The end of a period's last hour in which Slurm has summed up more CPU time than its jobs and reservations now explain.
-- A purge takes the oldest jobs, so only the hours before the earliest End are tried. A TRES string begins `1=CPUS`.
select time_start + 3600 from {usage_hour_table} rolled
where id_tres = 1 and alloc_secs > 0 and time_start > {first} - 3600 and time_start < {last}
    and time_start + 3600 <= coalesce(
        (select time_end from {job_table} where time_end > 0 and time_end > time_start and time_start > 0
        order by time_end limit 1), {last} + 3600)
    and alloc_secs / 3600 > (
        select coalesce(sum(substring_index(substring(tres_alloc, 3), ',', 1)), 0) from {job_table}
        where time_eligible < rolled.time_start + 3600 and time_start between 1 and rolled.time_start + 3600
            and time_end <> time_start
    ) + (
        select coalesce(sum(substring_index(substring(tres, 3), ',', 1)), 0) from {resv_table}
        where time_start < rolled.time_start + 3600 and time_end > rolled.time_start
    )
order by time_start desc limit 1
