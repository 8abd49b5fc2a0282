/*
row = "A run with a doubted count, whose billing weights this audit lacks and whose findings on billing are unchanged."
*/
with runs_with_weights as (
    select run from weighted_runs
    union
    -- These have weights that have proved not to hold for them.
    select run from described_runs join snapshot_rows using (snapshot)
    where has_partitions and (is_of_a_change or outlasts_weights)
)
select run_id, any_value(submit_time) as submit_time from all_findings
where run_id in (select run_id from flagged_runs anti join runs_with_weights using (run))
group by run_id
having bool_or(resolved_at is null and doubts in ('count', 'allocation')) and not bool_or(
    tres is not distinct from 'billing' and (is_found and is_news or resolved_at is not null and was <> 'resolved'))
