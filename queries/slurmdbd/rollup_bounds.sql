-- How far the rollups have got, and how far back purges have left them, the jobs and the suspensions.
select (select max(hourly_rollup) from {last_ran_table}), (select max(daily_rollup) from {last_ran_table}),
    (select max(monthly_rollup) from {last_ran_table}), (select min(time_start) from {usage_hour_table}),
    (select min(time_start) from {assoc_usage_day_table}), (select min(time_end) from {job_table} where time_end > 0),
    (select min(time_start) from {suspend_table} where time_start > 0 and time_end > 0)
