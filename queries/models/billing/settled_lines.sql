/*
row = """
A line of a closed period as it `is_due` today, or as it was billed then or in a later period. Lines of one `item` are \
for the same thing."""
kind = "view"
*/
with sides as (
    select *, true as is_due from due_lines where carried_from is not null
    union all by name
    select * replace (coalesce(carried_from, period_start) as carried_from), false as is_due from frozen_lines
    where coalesce(carried_from, period_start) >= (select min(closed_period) from rate_periods)
)
select *, concat_ws(' ', epoch(carried_from), coalesce(run_id, concat(cluster, epoch(from_time))), account, unit) as item
from sides
