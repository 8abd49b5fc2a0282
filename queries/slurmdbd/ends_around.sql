-- The last End up to a moment, and the first after it. A runaway outlasts a purge, and is then closed at its start.
select (
    select time_end from {job_table} where time_end between 1 and {moment} and time_start between 1 and time_end - 1
    order by time_end desc limit 1
), (
    select time_end from {job_table} where time_end > {moment} and time_start between 1 and time_end - 1
    order by time_end limit 1
)
