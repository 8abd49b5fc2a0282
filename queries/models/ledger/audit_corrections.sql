/*
row = "A row of `corrections`, as this audit's open findings give it."
*/
with counts as (
    from count_verdicts union all by name from billing_verdicts
), spellings as (
    select tres, min(spelling) as spelling from tres_entries group by tres
), of_counts as (
    select run, coalesce(own.spelling, usual.spelling, c.tres) as tres, recorded as recorded_count,
        corrected as corrected_count, basis, reason
    from counts c join flagged_runs using (run) left join spellings usual using (tres)
    left join tres_entries own on own.set_id = alloc_set and own.tres = c.tres
    where basis <> 'recorded'
), of_untracked_gpus as (
    select run, 'gres/gpu' as tres, 0 as recorded_count, 'unknown' as basis,
        'The job''s nodes have GPUs, and AccountingStorageTRES does not track them.' as reason
    from untracked_gpu_runs where run not in (select run from of_counts where tres = 'gres/gpu')
), of_times as (
    select run, basis, reason from time_verdicts where basis = 'unknown'
    union all by name
    select run, basis, reason, start_time, end_time, elapsed_s from time_verdicts where basis <> 'unknown'
)
select c.* exclude (run), run_id, cluster, job_id, submit_time
from (from of_counts union all by name from of_untracked_gpus union all by name from of_times) c
join job_rows using (run)
