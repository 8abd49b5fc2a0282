/*
row = "`usage` split at the local midnights, with `day`."
kind = "view"
*/
with days as (
    select *, unnest(generate_series(from_time::date, until_time::date, interval 1 day))::date as day
    from usage where start_time is not null
)
select * replace (
    seconds * (epoch(least(until_time, (day + 1)::timestamptz)) - epoch(greatest(from_time, day::timestamptz)))
        / (epoch(until_time) - epoch(from_time)) as seconds)
from days where day::timestamptz < until_time
