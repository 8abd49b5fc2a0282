/*
row = "A row of `usage` or `bookings` on one local `day`, with that day's part of its `seconds`."
kind = "macro"
parameters = ["usage_table"]
*/
with days as (
    select *, unnest(generate_series(from_time::date, until_time::date, interval 1 day))::date as day
    from query_table(usage_table) where has_place_in_time(submit_time, start_time, end_time, elapsed_s)
), parts as (
    select *, epoch(until_time) - epoch(from_time) as whole_s,
        least(epoch(until_time), midnight_s(day + 1)) - greatest(epoch(from_time), midnight_s(day)) as part_s
    from days
)
select * exclude (whole_s, part_s) replace (if(whole_s = 0, seconds, seconds * part_s / whole_s) as seconds)
from parts where part_s > 0 or whole_s = 0
