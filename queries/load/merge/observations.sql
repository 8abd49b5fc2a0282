-- Step 1 of the merge: the observations of each repeated run and step, numbered by `recency`. The latest is the one
-- with the highest, and one of a finished record is later than any of an unfinished one. One that is dated in the
-- future gives way to its correction, whenever that was read.

-- A file can count as read long after it was made, so an open record's own progress tells which is later.
create macro shown_open_until_s(state, start_time, end_time, elapsed_s, suspended_s) as
    if(state = 'PENDING', 0, coalesce(epoch(end_time), epoch(start_time) + elapsed_s + suspended_s));

create table job_observations as
with readings as (
    -- A reading in which the job has run for longer has been suspended for no less, though it may lack that column.
    select *, max(suspended_s) over (partition by run, start_time order by elapsed_s) as least_suspended_s
    from job_rows semi join repeated_runs using (run)
)
select * exclude (least_suspended_s), row_number() over (
    partition by run
    order by has_finished(state, end_time), coalesce(greatest(start_time, end_time) <= $latest_credible, true),
        least(epoch(observed_at), if(source = 'file' and not has_finished(state, end_time),
            shown_open_until_s(state, start_time, end_time, elapsed_s, least_suspended_s), null)) nulls first,
        observed_at nulls first, if(end_time is null, reached_s(start_time, elapsed_s, suspended_s), null) nulls first, seq
) as recency
from readings;

-- While a job waits, its nodes, CPUs and partitions are those that it asks for, and it has no allocation and no steps.
-- None of that may stand in for a column that the readings of its run lack.
update job_observations
set nodes = null, cpus = null, "partition" = if(contains("partition", ','), null, "partition"), alloc_set = null,
    steps_listed = false, steps_since = null
where state = 'PENDING' and (alloc_set is null or alloc_set in (select set_id from tres_sets where text = ''))
    and run in (
        select run from job_observations
        where state is distinct from 'PENDING' and (start_time is not null or elapsed_s > 0 or node_list is not null));

create table step_observations as
select *, row_number() over (
    partition by run, step
    order by has_finished(state, end_time), coalesce(greatest(start_time, end_time) <= $latest_credible, true),
        least(epoch(observed_at), if(source = 'file' and not has_finished(state, end_time),
            shown_open_until_s(state, start_time, end_time, elapsed_s, suspended_s), null)) nulls first,
        observed_at nulls first, if(end_time is null, reached_s(start_time, elapsed_s, suspended_s), null) nulls first, seq
) as recency
from step_rows semi join repeated_runs using (run);

-- Both kinds together; a job has a null step.
create table observations as
select run, null::varchar as step, recency, listing, observed_at, state, has_finished(state, end_time) as finished,
    start_time, end_time, elapsed_s, suspended_s, times_exact, req_set, alloc_set, source,
    false as end_may_be_borrowed
from job_observations
union all by name
select run, step, recency, listing, observed_at, has_finished(state, end_time) as finished,
    start_time, end_time, elapsed_s, suspended_s, times_exact, alloc_set,
    -- sacct gives an open step its job's end.
    exists (from job_observations j where j.run = s.run and j.end_time = s.end_time) as end_may_be_borrowed
from step_observations s;

-- A rank that puts the preferred observations above all others, and otherwise goes by recency. No record is observed
-- a billion times.
create macro preferring(is_preferred, recency) as if(is_preferred, 1_000_000_000, 0) + recency;
