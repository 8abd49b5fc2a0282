-- When each hour was last rolled up. The cluster's own table has rows for idle hours too.
select time_start, max(mod_time) from (
    select time_start, mod_time from {usage_hour_table} where time_start >= {first} and time_start < {last}
    union all
    select time_start, mod_time from {assoc_usage_hour_table} where time_start >= {first} and time_start < {last}
) hours group by time_start
