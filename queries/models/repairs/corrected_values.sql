/*
row = """
A value of a run's record that the ledger corrects, in the columns of `repairs`, with its `reason`. `new_value` is \
null where it is unknown or no record could hold it."""
kind = "view"
*/
with extern_steps as (
    select run_id, alloc_tres as extern_tres from steps where step = 'extern' and alloc_tres_text <> ''
), counts as (
    select run_id, 'AllocTRES' as field, tres, alloc_tres[tres] as old_value, corrected_count as new_value,
        extern_tres is not null and extern_tres[tres] is not distinct from alloc_tres[tres] as is_copied_by_extern,
        basis, reason
    from corrections join jobs using (run_id) left join extern_steps using (run_id) where tres is not null
), paused_runs as (
    select *, coalesce(suspended_s, implied_suspension_s(start_time, end_time, elapsed_s), 0) as paused_s from jobs
), times as (
    -- Slurm has no column for the time that a job ran, so more hours than the record spans move its End.
    select run_id, basis, reason, false as is_copied_by_extern, unnest([
        {field: 'Start', old_value: epoch(j.start_time)::bigint, new_value: epoch(c.start_time)::bigint},
        {field: 'End', old_value: epoch(j.end_time)::bigint, new_value: epoch(
            if(basis = 'manual', c.start_time + to_seconds(c.elapsed_s + paused_s), c.end_time)
        )::bigint}
    ], recursive := true)
    from corrections c join paused_runs j using (run_id) where tres is null
)
select v.*, cluster, job_id, submit_time
from (from counts union all by name from times) v join jobs using (run_id)
