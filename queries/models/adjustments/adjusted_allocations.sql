/*
row = "A run of which an `[[adjust]]` sets a count other than billing, with its TRES as recorded and as corrected."
kind = "view"
*/
with counts as (
    select run_id, tres, corrected_count from adjusted_counts where corrected_count is not null
    union all
    select run_id, tres, corrected_count from audited_corrections anti join adjusted_counts using (run_id, tres)
    where corrected_count is not null
), new_counts as (
    select run_id, map_from_entries(list({key: tres, value: corrected_count})) as counts from counts group by run_id
)
select distinct on (run_id) run_id, cluster, "partition", start_time, alloc_tres as recorded_tres,
    with_counts(alloc_tres, counts) as corrected_tres, reason
from adjusted_runs join new_counts using (run_id)
where tres is not null and run_id not in (select run_id from adjusted_counts where tres = 'billing')
order by run_id, adjustment
