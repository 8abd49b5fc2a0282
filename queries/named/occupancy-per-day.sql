/*
summary = "Occupancy for each local day, of the TRES that match the glob tres."
parameters = { tres = { default = "gres/gpu*" } }
*/
select cluster, day, tres, capacity_hours, down_hours, planned_down_hours, allocated_hours,
    allocated_hours / nullif(capacity_hours, 0) as share, uncertain_hours, basis
from daily_occupancy where tres glob full_tres_name($tres) order by cluster, day, tres
