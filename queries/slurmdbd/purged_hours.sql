-- Of hours in which no job ended: the first in which CPUs were allocated, and the last in which Slurm has summed up
-- more CPU time than its jobs and reservations now explain. A TRES string begins `1=CPUS`.
select (
    select min(time_start) from {usage_hour_table} where id_tres = 1 and alloc_secs > 0 and time_start >= {first}
), time_start
from {usage_hour_table} rolled
where id_tres = 1 and alloc_secs > 0 and time_start between {first} and {last}
    -- Only jobs have memory or billing. CPU time alone is that of a reservation, whose row may have been purged.
    and time_start in (
        select time_start from {usage_hour_table}
        where id_tres in (2, 5) and alloc_secs > 0 and time_start between {first} and {last})
    and alloc_secs / 3600 > (
        select coalesce(sum(substring_index(substring(tres_alloc, 3), ',', 1)), 0) from {job_table}
        -- The constants let the server use an index.
        where time_eligible <= {last} + 3600 and (time_end = 0 or time_end > {first})
            and time_start between 1 and rolled.time_start + 3600 and time_end <> time_start
    ) + (
        -- Flag 1 is MAINT, which is summed up as planned down time.
        select coalesce(sum(substring_index(substring(tres, 3), ',', 1)), 0) from {resv_table}
        where time_start < rolled.time_start + 3600 and time_end > rolled.time_start and flags & 1 = 0
    )
order by time_start desc limit 1
