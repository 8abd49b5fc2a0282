/*
row = """
What a cluster had of one TRES on one day, by one `basis`: its events, or its descriptions. A basis that does not span \
the day, or that gives 0, has no row."""
kind = "view"
*/
with spans as (
    select cluster, 'events' as basis, kind, tres, from_time, until_time from event_spans
    union all
    select cluster, 'description', 'registration', tres, from_time, until_time from described_capacity
), span_days as (
    select d.cluster, day, basis, kind, tres, seconds_between(d.from_time, d.until_time) as day_s,
        seconds_between(greatest(s.from_time, d.from_time), least(s.until_time, d.until_time)) as seconds
    from occupancy_days d join spans s
        on s.cluster is not distinct from d.cluster and s.from_time < d.until_time and d.from_time < s.until_time
), spanned_days as (
    select *, basis = 'events' and not bool_or(kind = 'unread') over of_day as knows_down_time
    from span_days window of_day as (partition by cluster, day, basis)
    qualify sum(seconds) filter (kind = 'registration') over of_day >= day_s
), entries as (
    select cluster, day, basis, kind, knows_down_time, unnest(map_keys(tres)) as name,
        unnest(map_values(tres)) * (seconds / 3600) as hours
    from spanned_days
)
select cluster, day, name as tres, basis, sum(hours) filter (kind = 'registration') as capacity_hours,
    if(knows_down_time, coalesce(sum(hours) filter (kind = 'down'), 0), null) as down_hours,
    if(knows_down_time, coalesce(sum(hours) filter (kind = 'planned down'), 0), null) as planned_down_hours
from entries where name = 'cpu' or is_device(tres_name(name))
group by cluster, day, name, basis, knows_down_time having capacity_hours > 0
