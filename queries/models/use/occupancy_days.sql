/*
row = "A local day of a cluster that has runs, or the part of that day for which occupancy is told."
kind = "view"
*/
with first_registrations as (
    select cluster, min(from_time) as first_registration from event_spans where kind = 'registration' group by cluster
), periods as (
    select extents.cluster,
        greatest(
            getvariable('period_start'),
            -- Of the time before their earliest End, the records have only the runs that lasted.
            if(getvariable('period_start') is null or getvariable('start_is_only_a_limit'),
                if(first_end < latest, first_end, first_start), null),
            -- Before its first registration and its first run, the cluster did not exist.
            if(first_registration <= first_start, first_registration, null)) as since,
        -- Time that is yet to come is not idle.
        least(coalesce(getvariable('period_end'), latest), greatest(getvariable('passed_until'), latest)) as until
    from cluster_extents extents left join first_registrations r on r.cluster is not distinct from extents.cluster
    where first_start is not null
), days as (
    select *, unnest(generate_series(since::date, until::date, interval 1 day))::date as day from periods
)
select cluster, day, greatest(since, to_timestamp(midnight_s(day))) as from_time,
    least(until, to_timestamp(midnight_s(day + 1))) as until_time
from days where from_time < until_time
