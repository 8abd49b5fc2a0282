-- Makes one row of the observations of each run and step. The latest wins, and one of a finished record is later than
-- any of an unfinished one. A null, blank, rounded or repaired value never replaces an exact one.
create table job_versions as
select *, row_number() over (partition by run order by has_finished(state, end_time), observed_at nulls first, seq) as recency
from job_rows semi join repeated_runs using (run);

create table step_versions as
select *,
    row_number() over (partition by run, step order by has_finished(state, end_time), observed_at nulls first, seq) as recency
from step_rows semi join repeated_runs using (run);

create table versions as
with records as (
    select run, null as step, recency, listing, observed_at, state, start_time, end_time, times_exact, req_set, alloc_set,
        false as end_may_be_borrowed
    from job_versions
    union all
    -- sacct gives an open step its job's end.
    select run, step, recency, listing, observed_at, state, start_time, end_time, times_exact, null, alloc_set,
        exists (from job_versions j where j.run = s.run and j.end_time = s.end_time)
    from step_versions s
)
select r.* exclude (times_exact, end_may_be_borrowed), has_finished(state, end_time) as finished,
    times_exact and start_time is distinct from end_time as is_sound,
    is_sound and not coalesce(
        may_be_truncated and start_time = first_start and start_time > min(start_time) over record, false) as start_is_exact,
    is_sound and not end_may_be_borrowed and not coalesce(
        may_be_truncated and end_time = last_end and end_time < max(end_time) over record, false) as end_is_exact,
    times_exact as zone_is_certain
from records r left join (select listing, first_start, last_end, may_be_truncated from listings) using (listing)
window record as (partition by run, step);

create table tres_versions as
with sides as (
    select run, step, recency, observed_at, finished, 'ReqTRES' as field, req_set as set_id from versions
    union all
    select run, step, recency, observed_at, finished, 'AllocTRES', alloc_set from versions
)
select run, step, field, arg_max(set_id, if(text = '', 0, recency)) as right_set,
    coalesce(arg_min(set_id, if(finished, 0, 1e9::bigint) + recency) filter (text <> ''), right_set) as left_set,
    count(*) filter (finished and text <> '') > 1 as was_finished,
    min(observed_at) filter (finished) as old_observed_at, max(observed_at) as new_observed_at
from sides join tres_sets using (set_id) group by run, step, field;

create table version_pairs as select distinct left_set, right_set from tres_versions where left_set <> right_set;
create table version_differences as from set_differences('version_pairs');

insert into changes
select run, step, field, tres, coalesce(left_count, 0), coalesce(right_count, 0), old_observed_at, new_observed_at
from tres_versions join version_differences using (left_set, right_set) where was_finished;

insert into changes
with times as (
    select run, step, recency, observed_at, 'Start' as field, start_time as time from versions where finished and start_is_exact
    union all
    select run, step, recency, observed_at, 'End', end_time from versions where finished and end_is_exact
)
select run, step, field, null, arg_min(time, recency) as old_value, arg_max(time, recency) as new_value,
    min(observed_at), max(observed_at)
from times where time is not null group by run, step, field having old_value <> new_value;

create table settled as
with counts as (
    select run, step, field, if(
        new.is_rounded and not old.is_rounded
            and not exists (from version_differences d where (d.left_set, d.right_set) = (v.left_set, v.right_set)),
        left_set, right_set) as set_id
    from tres_versions v join tres_sets old on old.set_id = left_set join tres_sets new on new.set_id = right_set
), times as (
    select run, step,
        arg_max(start_time, if(start_is_exact, 1e9::bigint, 0) + recency) as start_time,
        arg_max(end_time, if(end_is_exact, 1e9::bigint, 0) + recency) as end_time,
        bool_or(zone_is_certain and start_time is not null) or bool_and(zone_is_certain) as times_exact
    from versions group by run, step
)
select times.*, req_set, alloc_set
from times left join (
    select run, step, max(set_id) filter (field = 'ReqTRES') as req_set, max(set_id) filter (field = 'AllocTRES') as alloc_set
    from counts group by run, step
) c on c.run = times.run and c.step is not distinct from times.step;

delete from job_rows where run in (from repeated_runs);
delete from step_rows where run in (from repeated_runs);

-- A duration holds only for the times that it was observed with.
create macro is_current(v, s) as
    coalesce(v.start_time = s.start_time, true) and coalesce(v.end_time = s.end_time, has_finished(v.state, null) or s.end_time is null);

insert into job_rows by name
select run, s.start_time, s.end_time, s.times_exact, s.req_set, s.alloc_set,
    arg_max(columns('^(listing|run_id|cluster|job_id_raw|db_index|job_name|user|account|partition|qos|reservation|constraints|state|eligible_time|time_limit_s|nodes|node_list|node_set|cpus|submit_line|table_notes|source)$'), recency),
    arg_min(submit_time, seq) as submit_time, max(seq) as seq, max(observed_at) as observed_at,
    bool_or(was_read) as was_read, bool_or(selected) as selected, bool_or(erased) as erased, bool_and(is_placeholder) as is_placeholder,
    bool_or(steps_listed) as steps_listed, min(steps_since) as steps_since,
    arg_max(elapsed_s, recency) filter (is_current(v, s)) as elapsed_s,
    arg_max(suspended_s, recency) filter (is_current(v, s)) as suspended_s,
    -- sacct --array prints the one record of a pending range once for each task.
    if(count(distinct job_id) filter (contains(job_id, '_') and not contains(job_id, '[') and listing >= 0) > 1,
        job_number(min(job_id)) || '_[' || array_to_string(list_sort(list_distinct(
            list(try_cast(split_part(job_id, '_', 2) as bigint)))), ',') || ']',
        arg_max(job_id, if(job_id = job_id_raw::varchar, 0, 1e9::bigint) + recency)) as job_id
from job_versions v join (from settled where step is null) s using (run)
group by run, s.start_time, s.end_time, s.times_exact, s.req_set, s.alloc_set;

insert into step_rows by name
select run, step, s.start_time, s.end_time, s.times_exact, s.alloc_set,
    arg_max(columns('^(listing|step_name|nodes|node_list|node_set|cpus|tasks|submit_line|table_notes|source)$'), recency),
    max(seq) as seq, max(observed_at) as observed_at,
    arg_max(state, if(is_current(v, s), 1e9::bigint, 0) + recency) as state,
    arg_max(elapsed_s, recency) filter (is_current(v, s)) as elapsed_s,
    arg_max(suspended_s, recency) filter (is_current(v, s)) as suspended_s
from step_versions v join settled s using (run, step)
group by run, step, s.start_time, s.end_time, s.times_exact, s.alloc_set;

drop table job_versions;
drop table step_versions;
drop table versions;
drop table tres_versions;
drop table settled;
