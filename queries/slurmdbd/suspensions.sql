select job_db_inx, time_start, time_end from {suspend_table}
where time_start > 0 and time_start < {last} and (time_end = 0 or time_end >= {first})
