/*
row = "`bookings` split at the local midnights, with `day`. An unknown run without any time is on the day of its end."
kind = "view"
*/
from days_of('bookings')
union all by name
select *, least(coalesce(end_time, submit_time), getvariable('period_end') - to_seconds(1))::date as day
from bookings
where is_unknown and coalesce(end_time, submit_time) is not null
    and not has_place_in_time(submit_time, start_time, end_time, elapsed_s)
