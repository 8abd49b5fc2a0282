/*
row = """
A value that `repair` would change or has changed, with what finds its run. `obstacle` says why it is left out. \
A job's counts go together or not at all, and so do a run's times."""
kind = "view"
*/
with corrected_runs as (
    -- A next run that the period leaves out begins no sooner than its end.
    select *, coalesce(
        lead(start_time) over (partition by cluster, job_id order by submit_time),
        if(state in ('REQUEUED', 'RESIZING', 'PREEMPTED', 'NODE_FAIL'), getvariable('period_end'), null)
    ) as next_start
    from jobs where job_id in (select job_id from corrected_values)
), pending as (
    select v.*,
        case
            when bool_or(basis = 'unknown') over part then 'unknown'
            when bool_or(basis = 'estimated') over part then 'estimated'
            when not has_finished(state, end_time) or field <> 'AllocTRES' and end_time is null then 'open'
            when field <> 'AllocTRES' and start_time is null then 'unstarted'
            -- The times also say which hours to roll up again.
            when bool_or(has_finished(state, end_time) and (end_time is null or start_time is null and elapsed_s > 0))
                over part then 'no times'
            when bool_or(not times_exact) over part then 'inexact'
            when field <> 'AllocTRES' and is_timestamp(suspended_s) then 'timestamp'
            when coalesce(suspended_s, implied_suspension_s(start_time, end_time, elapsed_s)) > 0
                and bool_or(field = 'End' and new_value < old_value) over part then 'suspended'
            when bool_or(field = 'End' and new_value > greatest(old_value, epoch(now()))) over part then 'future'
            when bool_or(field = 'End' and new_value > old_value and new_value > epoch(next_start)) over part
                then 'overlap'
        end as obstacle
    from corrected_values v join corrected_runs using (run_id)
    -- One record of a resized job can be the only evidence against the next.
    window part as (partition by v.cluster, v.job_id, if(field = 'AllocTRES', null, run_id))
), changes as (
    from pending where obstacle in ('unknown', 'estimated') or coalesce(old_value, 0) <> new_value
    union all by name
    from repairs
), runs_of_jobs as (
    select run_id, count(*) over (partition by cluster, job_id) = 1 and state is distinct from 'RESIZING' as is_only_run
    from jobs where job_id in (select job_id from changes)
), extern_steps as (
    select run_id, alloc_tres as extern_tres from steps where step = 'extern'
)
select c.*, job_id_raw, db_index, start_time, end_time, is_only_run,
    coalesce(is_copied_by_extern and extern_tres[tres] = new_value, false) as is_extern_repaired
from changes c join jobs using (run_id) join runs_of_jobs using (run_id) left join extern_steps using (run_id)
