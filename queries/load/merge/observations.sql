-- Step 1 of the merge: the observations of each repeated run and step, numbered by `recency`. The latest is the one
-- with the highest, and one of a finished record is later than any of an unfinished one. One that is dated in the
-- future gives way to its correction, whenever that was read.
-- Within one file, an open run's Elapsed tells which is later.
create table job_observations as
with readings as (
    select rowid as reading, * from job_rows semi join repeated_runs using (run)
), open_in_files as (
    select reading, run, state, start_time, elapsed_s,
        greatest(reached_s(start_time, elapsed_s, suspended_s), (select epoch(latest) from listings where listing = r.listing))
            as seen_until_s
    from readings r where source = 'file' and not has_finished(state, end_time)
), overtaken as (
    -- A file can count as read long after it was made. It is no later than a reading in which the job has come further.
    select own.reading, min(other.observed_at) as overtaken_at
    from open_in_files own join readings other using (run)
    where if(own.state = 'PENDING', other.state <> 'PENDING' and other.start_time is not null,
        -- Under sacct -T, Elapsed can include a suspension.
        other.times_exact and other.end_time is null and own.start_time = other.start_time
            and own.elapsed_s < other.elapsed_s
            and own.seen_until_s < reached_s(other.start_time, other.elapsed_s, other.suspended_s))
    group by own.reading
)
select * exclude (reading, overtaken_at), row_number() over (
    partition by run
    order by has_finished(state, end_time), coalesce(greatest(start_time, end_time) <= $latest_credible, true),
        least(observed_at, overtaken_at) nulls first, (overtaken_at <= observed_at) is not true,
        if(end_time is null, reached_s(start_time, elapsed_s, suspended_s), null) nulls first, seq
) as recency
from readings left join overtaken using (reading);

-- While a job waits, its nodes, CPUs and partitions are those that it asks for, and it has no allocation and no steps.
-- None of that may stand in for a column that the readings of its run lack.
update job_observations
set nodes = null, cpus = null, "partition" = if(contains("partition", ','), null, "partition"), alloc_set = null,
    steps_listed = false, steps_since = null
where state = 'PENDING' and (alloc_set is null or alloc_set in (select set_id from tres_sets where text = ''))
    and run in (
        select run from job_observations
        where state is distinct from 'PENDING' and (start_time is not null or elapsed_s > 0 or node_list is not null));

-- A stored Elapsed that was only worked out from Start and End gives way to any reading, however old.
update job_observations set elapsed_s = null where lacks_elapsed;

create table step_observations as
select *, row_number() over (
    partition by run, step
    order by has_finished(state, end_time), coalesce(greatest(start_time, end_time) <= $latest_credible, true),
        observed_at nulls first, if(end_time is null, reached_s(start_time, elapsed_s, suspended_s), null) nulls first, seq
) as recency
from step_rows semi join repeated_runs using (run);

-- Both kinds together; a job has a null step.
create table observations as
select run, null::varchar as step, recency, seq, listing, observed_at, state, has_finished(state, end_time) as finished,
    start_time, end_time, elapsed_s, suspended_s, times_exact, req_set, alloc_set, source,
    false as end_may_be_borrowed
from job_observations
union all by name
select run, step, recency, seq, listing, observed_at, has_finished(state, end_time) as finished,
    start_time, end_time, elapsed_s, suspended_s, times_exact, alloc_set,
    -- sacct gives an open step its job's end.
    exists (from job_observations j where j.run = s.run and j.end_time = s.end_time) as end_may_be_borrowed
from step_observations s;

-- A rank that puts the preferred observations above all others, and otherwise goes by recency. No record is observed
-- a billion times.
create macro preferring(is_preferred, recency) as if(is_preferred, 1_000_000_000, 0) + recency;
