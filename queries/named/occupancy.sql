/*
summary = "How full the GPUs of each type and the CPUs were: capacity, down time and allocation."
*/
-- A sum of only the days that are known would look like the whole.
select cluster, tres,
    if(count(capacity_hours) = count(*), sum(capacity_hours), null) as capacity_hours,
    if(count(down_hours) = count(*), sum(down_hours), null) as down_hours,
    if(count(planned_down_hours) = count(*), sum(planned_down_hours), null) as planned_down_hours,
    if(count(allocated_hours) = count(*), sum(allocated_hours), null) as allocated_hours,
    if(count(allocated_hours + capacity_hours) = count(*), sum(allocated_hours) / nullif(sum(capacity_hours), 0), null)
        as share,
    sum(uncertain_hours) as uncertain_hours, string_agg(distinct basis, ', ' order by basis) as basis,
    min(from_time) as from_time, max(until_time) as until_time
from daily_occupancy group by cluster, tres order by cluster, not starts_with(tres, 'gres/gpu'), tres
