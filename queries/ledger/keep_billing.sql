-- An undated description is not kept, so its weights may be lacking now. A run's billing then stays as it was weighed,
-- unless something else about the run has changed.
create table runs_keeping_billing as
with counts_before as (
    select run_id, list_sort(list((tres, recorded_count, corrected_count)) filter (tres <> 'billing')) as counts
    from stored_counts group by run_id
), counts_now as (
    select run_id, list_sort(list((tres, recorded_count, corrected_count)) filter (tres <> 'billing')) as counts,
        bool_or(tres = 'billing' and basis <> 'unknown') as knows_billing
    from new_corrections where tres is not null group by run_id
)
select run_id from counts_before before left join counts_now now using (run_id)
where before.counts is not distinct from now.counts and knows_billing is not true;

delete from new_corrections where tres = 'billing' and run_id in (from runs_keeping_billing);
insert into new_corrections by name
from stored_counts where tres = 'billing' and run_id in (from runs_keeping_billing);
