-- Step 5 of the merge: one row takes the place of each record's observations. The schema says which columns take the
-- latest value, and which hold only for the times that they were observed with. The others have their rules here.
create table merged as
select times.*, req_set, alloc_set
from merged_times times
left join merged_tres tres on tres.run = times.run and tres.step is not distinct from times.step;

create macro has_kept_times(observed, kept) as
    coalesce(observed.start_time = kept.start_time, true)
    and coalesce(observed.end_time = kept.end_time, has_finished(observed.state, null) or kept.end_time is null);

-- 12_[1,2] for 12_1 and 12_2.
create macro as_array_range(job_ids) as format(
    '{}_[{}]', job_number(list_min(job_ids)),
    array_to_string(list_sort(list_distinct([try_cast(split_part(id, '_', 2) as bigint) for id in job_ids])), ',')
);

delete from job_rows where run in (from repeated_runs);
delete from step_rows where run in (from repeated_runs);

insert into job_rows by name
select run, m.start_time, m.end_time, m.times_exact, m.req_set, m.alloc_set,
    arg_max(columns($latest_of_job::varchar[] || ['listing', 'node_set']), recency),
    arg_max(columns($timed_of_job::varchar[]), if(has_kept_times(o, m), recency, null)),
    arg_max(eligible_time, preferring(o.times_exact and o.start_time = m.start_time, recency)) as eligible_time,
    -- An exact time settles which of autumn's two hours it was, unless that would move the run to another day's file.
    if(day_number(min(submit_time)) = day_number(max(submit_time)),
        arg_min(submit_time, (not o.times_exact, seq)), arg_min(submit_time, seq)) as submit_time,
    max(seq) as seq,
    if(m.end_time is null, arg_max(observed_at, recency), max(observed_at)) as observed_at,
    bool_or(was_read) as was_read, bool_or(selected) as selected, bool_and(is_placeholder) as is_placeholder,
    bool_or(erased) as erased, bool_or(steps_listed) as steps_listed, min(steps_since) as steps_since,
    max(steps_until) as steps_until,
    -- Any reading of the ended run settles its time; for an open one, only the latest does.
    coalesce(bool_and(lacks_elapsed is true) filter (o.end_time is not null), arg_max(lacks_elapsed, recency))
        as lacks_elapsed,
    case
        -- sacct --array prints the one record of a pending range once for each task.
        when count(distinct job_id) filter (contains(job_id, '_') and not contains(job_id, '[') and listing >= 0) > 1
            then as_array_range(list(job_id))
        -- 12_4 says more than the raw id.
        else arg_max(job_id, preferring(job_id is distinct from job_id_raw::varchar, recency))
    end as job_id
from job_observations o join (from merged where step is null) m using (run)
group by run, m.start_time, m.end_time, m.times_exact, m.req_set, m.alloc_set;

-- An open run's Elapsed is out of date once a later reading lacks it, or has only that of a later piece.
update job_rows set elapsed_s = null
where not has_finished(state, end_time) and run in (
    select run from job_observations o join (from merged where step is null) m using (run)
    group by run
    having max(recency) filter (elapsed_s is not null and has_kept_times(o, m)) < max(recency)
        or max(o.start_time) > any_value(m.start_time) and max(reached_s(o.start_time, elapsed_s, suspended_s))
            > max(reached_s(o.start_time, elapsed_s, suspended_s)) filter (has_kept_times(o, m))
);

-- A run that is put together from the pieces that sacct -T cut was suspended for as long as all of them. If it is
-- still open, it has run until the end of the last.
with pieces as (
    select run, start_time, max(seen_until) as seen_until,
        max(coalesce(suspended_s, implied_suspension_s(start_time, end_time, elapsed_s))) as suspended_s
    from observed_times where step is null and run in (select run from observed_times where start_is_cut)
    group by run, start_time
), with_overlap as (
    -- A piece that is read again lies within the stored run, which has its suspension already.
    select *, greatest(0, max(seen_until) over earlier - epoch(start_time)) as overlap_s,
        least(overlap_s, coalesce(sum(suspended_s) over earlier, 0)) as perhaps_counted_s
    from pieces
    window earlier as (partition by run order by start_time rows between unbounded preceding and 1 preceding)
)
update job_rows set suspended_s = of_pieces.suspended_s, elapsed_s = if(
    end_time is null, greatest(0, seen_until - epoch(start_time) - coalesce(of_pieces.suspended_s, 0)), null)
from (
    select run, sum(suspended_s - least(suspended_s, perhaps_counted_s)) as suspended_s, max(seen_until) as seen_until
    from with_overlap group by run
) of_pieces
where job_rows.run = of_pieces.run and job_rows.elapsed_s is null;

insert into step_rows by name
select run, step, m.start_time, m.end_time, m.times_exact, m.alloc_set,
    arg_max(columns($latest_of_step::varchar[] || ['listing', 'node_set']), recency),
    arg_max(columns($timed_of_step::varchar[]), if(has_kept_times(o, m), recency, null)),
    max(seq) as seq, max(observed_at) as observed_at,
    arg_max(state, preferring(has_kept_times(o, m), recency)) as state
from step_observations o join merged m using (run, step)
group by run, step, m.start_time, m.end_time, m.times_exact, m.alloc_set;

drop table job_observations;
drop table step_observations;
drop table observations;
drop table observed_times;
drop table first_and_latest_tres;
drop table merged_times;
drop table merged_tres;
drop table merged;
