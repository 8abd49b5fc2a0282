/*
row = "A rolled-up day or month within the period, whose hours or days are all still there."
*/
with starts as (
    select distinct cluster, grain, since from rollups where grain <> 'hour'
), spans as (
    select *, if(grain = 'day', 'hour', 'day') as part_grain,
        if(grain = 'day', first_hour, first_day) as first_part,
        if(grain = 'day', days_until, months_until) as rolled_until,
        -- Its end is known only from the next one's start, since slurmdbd's time zone is not.
        coalesce(lead(since) over (partition by cluster, grain order by since), rolled_until) as until
    from starts join rollup_bounds using (cluster)
)
select cluster, grain, part_grain, since, until from spans
where since >= greatest(first, first_part) and until <= least(last, coalesce(rolled_until, 0), coalesce(hours_until, 0))
