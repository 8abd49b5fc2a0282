/*
row = """
A run of which an `[[adjust]]` sets a count other than billing, with its TRES as recorded and as corrected. \
It `is_as_audited` or `is_as_recorded` if the adjusted counts are those already."""
kind = "view"
*/
with counts as (
    select run_id, tres, corrected_count from adjusted_counts where corrected_count is not null
    union all
    select run_id, tres, corrected_count from audited_corrections anti join adjusted_counts using (run_id, tres)
    where corrected_count is not null
), new_counts as (
    select run_id, map_from_entries(list({key: tres, value: corrected_count})) as counts from counts group by run_id
), compared as (
    select run_id,
        bool_and(c.corrected_count is not distinct from coalesce(alloc_tres[c.tres], 0)) as is_as_recorded,
        bool_and(c.corrected_count is not distinct from
            if(a.basis is null, coalesce(alloc_tres[c.tres], 0), a.corrected_count)) as is_as_audited
    from counts c join (select distinct on (run_id) run_id, alloc_tres from adjusted_runs) using (run_id)
    left join audited_corrections a using (run_id, tres)
    where c.tres <> 'billing' group by run_id
)
select distinct on (run_id) run_id, cluster, "partition", start_time, coalesce(end_time, observed_at) as held_until,
    alloc_tres as recorded_tres, with_counts(alloc_tres, counts) as corrected_tres, is_as_recorded, is_as_audited, reason
from adjusted_runs join new_counts using (run_id) join compared using (run_id)
where tres is not null and run_id not in (select run_id from adjusted_counts where tres = 'billing')
order by run_id, adjustment
