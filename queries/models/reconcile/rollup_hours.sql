/*
row = "An hour of a cluster that touches the period, and why it is `not_compared` if it cannot be."
*/
-- slurmdbd's hours begin in its own time zone, which only the hours that it has rolled up reveal. The first is
-- dated at the second at which the cluster registered, whereas zones differ by quarters of an hour.
with zones as (
    select cluster, max(hour) as some_hour from rolled_hours where hour % (hour_s() // 4) = 0 group by cluster
), aligned as (
    select *, coalesce(some_hour, hours_until, 0) % hour_s() as shift,
        first - ((first - shift) % hour_s() + hour_s()) % hour_s() as start_of_first_hour
    from rollup_bounds left join zones using (cluster)
), hours as (
    select *, unnest(range(start_of_first_hour, least(last, now + 1), hour_s())) as hour from aligned
)
select cluster, hour, now, first_suspension,
    -- A rollup that is made by hand can run before the hour is over.
    if(rolled_at < hour + hour_s(), rolled_at, null) as rolled_early_at,
    hour + hour_s() <= first_job_end as precedes_jobs,
    case
        when rolled_at is null and hour + hour_s() > coalesce(hours_until, 0) then 'the hour is not rolled up yet'
        when hour >= hours_until and rolled_at >= hour + hour_s()
            then 'late records have made the hour due for another rollup'
        when rolled_at is null and (first_hour is null or hour < first_hour)
            then 'the hour''s rollup has been purged, or rollups are off'
    end as not_compared
from hours left join rolled_hours using (cluster, hour)
