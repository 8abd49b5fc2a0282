-- Step 4 of the merge: finished jobs that Slurm has written again, without a time or for another account.

-- The Elapsed of a reading that has lost its Start or its End is not that of the kept times.
create table lost_times as
select run, recency, observed_at, if(o.start_time is null, 'Start', 'End') as field,
    if(o.start_time is null, m.start_time, m.end_time) as lost_time
from job_observations o join (from merged_times where step is null) m using (run)
-- A file may only lack the column.
left join (
    select listing, is_live(source) or first_start is not null as has_starts,
        is_live(source) or last_end is not null as has_ends
    from listings
) using (listing)
where has_finished(state, o.end_time) and m.start_time < m.end_time
    and (o.start_time is null and o.end_time = m.end_time and coalesce(elapsed_s = 0, has_starts)
        or o.end_time is null and o.start_time = m.start_time
            and (has_ends or elapsed_s + coalesce(suspended_s, 0) > seconds_between(m.start_time, m.end_time)))
    -- The Start of a job that waits can be a forecast.
    and run in (select run from job_observations where start_time is not null and state is distinct from 'PENDING');

insert into changes by name
select run, field, lost_time as old_value, 'none' as new_value, observed_at as new_observed_at
from lost_times where (run, recency) in (select (run, max(recency)) from job_observations group by run);

update job_observations set elapsed_s = null where (run, recency) in (select (run, recency) from lost_times);

-- An update of a requeued job that is still completing rewrites its finished run too.
insert into changes by name
with charged_to as (
    select run, recency, observed_at, unnest(['Account', 'Partition']) as field, unnest([account, "partition"]) as name
    from job_observations
    where has_finished(state, end_time)
        and run in (select run from merged_times where step is null and start_time < end_time)
)
-- The quotes keep a name of digits from passing for a count, which --anonymize would show.
select run, field, format('"{}"', arg_min(name, recency)) as old_value, format('"{}"', arg_max(name, recency)) as new_value,
    min(observed_at) as old_observed_at, max(observed_at) as new_observed_at
from charged_to where name is not null and not ends_with(name, '+')
group by run, field having lower(old_value) <> lower(new_value);

-- A job that shrinks while it is suspended has a timestamp for Suspended until it is resumed, and then 0.
insert into changes by name
select run, 'Suspended' as field, 'a timestamp' as old_value, arg_max(suspended_s, recency) as new_value,
    min(observed_at) as old_observed_at, max(observed_at) as new_observed_at
from job_observations where suspended_s is not null group by run
having bool_or(state = 'SUSPENDED' and is_timestamp(suspended_s)) and not is_timestamp(new_value);

drop table lost_times;
