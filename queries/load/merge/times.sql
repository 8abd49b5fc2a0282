-- Step 2 of the merge: Start and End. A time that sacct may have cut or repaired never replaces an exact one.
create table observed_times as
with spans as (
    select *, coalesce(epoch(end_time), reached_s(start_time, elapsed_s, suspended_s), epoch(observed_at)) as seen_until,
        -- sacct repairs a missing or reversed time by making Start and End equal.
        times_exact and start_time is distinct from end_time as has_length,
        -- That moves Start. If Start has stayed and no window can have cut End, someone has set End to it.
        coalesce(step is null and not may_be_cut_by_window(source) and start_time = end_time
            and bool_or(finished and has_length) over (partition by run, step, start_time), false) as was_zeroed,
        has_length or was_zeroed as is_sound
    from observations
), with_cuts as (
    -- sacct -T moves times to the edges of its window. That shows when another observation reaches further, and the
    -- time is either at its listing's edge or just where another observation leaves off.
    select o.*, not finished and epoch(end_time) < max(seen_until) over record as has_gone_on,
        -- A job that has ended can still be requeued, which moves its End.
        finished and state <> 'REQUEUED' and arg_max(state, recency) over record = 'REQUEUED' as is_before_requeue,
        start_time > min(start_time) over record and (
            may_be_truncated and start_time = first_start or start_time in (shared_start, export_start)
            or epoch(start_time) in list(seen_until) filter (epoch(start_time) < seen_until) over record
        ) as start_is_cut,
        end_time < max(end_time) over record and is_before_requeue is not true and not was_zeroed and (
            may_be_truncated and end_time = last_end or end_time in (shared_end, export_end)
            or end_time in list(start_time) filter (epoch(start_time) < seen_until) over record
        ) as end_is_cut
    from spans o left join listings using (listing)
    left join export_edges on seq >= first_seq and seq < next_seq
    left join stored_edges stored on stored.observed_at = if(listing < 0, o.observed_at, null)
    window record as (partition by run, step)
)
select *, is_sound and start_is_cut is not true as start_is_exact,
    is_sound and end_is_cut is not true and not end_may_be_borrowed as end_is_exact
from with_cuts;

create table merged_times as
select run, step,
    arg_max(start_time, (start_is_cut is not true, start_is_exact, recency)) as start_time,
    arg_max(if(has_gone_on, null, end_time), (end_is_cut is not true, end_is_exact, is_sound, recency)) as end_time,
    bool_or(times_exact and start_time is not null) or bool_and(times_exact) as times_exact
from observed_times group by run, step;

insert into changes by name
with final_times as (
    select run, step, recency, observed_at, 'Start' as field, start_time as time, false as is_before_requeue
    from observed_times where finished and start_is_exact
    union all
    select run, step, recency, observed_at, 'End', end_time, is_before_requeue
    from observed_times where finished and end_is_exact
)
select run, step, field, arg_min(time, recency) as old_value, arg_max(time, recency) as new_value,
    min(observed_at) as old_observed_at, max(observed_at) as new_observed_at,
    arg_min_null(is_before_requeue, recency) and old_value < new_value as is_by_requeue
from final_times where time is not null group by run, step, field having old_value <> new_value;

insert into seen_running
select run, max(seen_until - epoch(start_time)) from observed_times
where step is null and not finished and start_time is not null group by run;
