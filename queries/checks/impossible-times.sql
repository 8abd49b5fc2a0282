/*
summary = "A job's or a step's times are in an impossible order, or have not come yet."
severity = "error"
needs = ["Start"]
why = """
Usage is a count times a duration, so it is wrong whenever the times are. A job's hours are unknown if its Suspended \
is a timestamp, or if it starts over 5 minutes after its extern step. So are those before a resize that leaves such a \
timestamp; a crash after an ordinary resize looks the same."""
exceptions = """
A step ends when its completion arrives, which can be after its job has: up to 15 minutes is passed, and any time \
after a resize, a node failure or a suspension. A batch step can start before a job whose nodes had to power \
up. Under stepmgr a step is stamped by another clock than its job, and in a federation so is a job's start, so up to \
5 minutes is `info` there. Local times in the hour of a clock change are not judged, nor those that `sacct -T` \
has cut. Times that are off by just the hour that Elapsed contradicts, or ahead by no more than a time zone can be, \
are `info`: give --timezone. A runaway that sacctmgr has closed is `runaway-closed`. An expedited requeue can \
start a second before its Submit, which Slurm moves on to tell it from the run before."""
remedy = """
Check the clocks of the controller and the nodes. Before Slurm 23.11.5, a job that starts before its Submit can also \
be a resized one whose first record was not read."""
*/
with restarted_at_once as (
    select later.run from (from job_rows where seconds_between(start_time, submit_time) between 1 and rounding_s()) later
    join job_rows earlier on earlier.job_id = later.job_id and earlier.cluster is not distinct from later.cluster
        and earlier.state <> 'RESIZING' and earlier.submit_time < later.submit_time and earlier.end_time = later.start_time
), jobs_out_of_order as (
    select run, run_id, null as step, start_time, end_time, elapsed_s, suspended_s,
        is_federated(job_id) or state = 'REVOKED' as may_have_two_clocks,
        unnest([
            {rule: 'start', event: 'starts', time: start_time, bound: submit_time, other: 'before it was submitted',
                is_wrong: start_time < submit_time and run not in (from restarted_at_once)},
            {rule: 'end', event: 'ends', time: end_time, bound: coalesce(start_time, submit_time),
                other: if(start_time is null, 'before it was submitted', 'before it starts'),
                is_wrong: end_time < coalesce(start_time, submit_time)}
        ], recursive := true)
    from job_rows where times_exact and (start_time < submit_time or end_time < coalesce(start_time, submit_time))
), suspect_runs as materialized (
    -- Nearly every step lies within its job, which a few columns show.
    select distinct run from job_steps
    where end_time < start_time or start_time < greatest(job_start_time, job_submit_time)
        or seconds_between(job_end_time, greatest(start_time, end_time)) > step_launch_s()
), suspect_steps as (
    select *, if(is_numbered(step) or step = 'extern', coalesce(job_start_time, job_submit_time), job_submit_time)
        as earliest
    from job_steps semi join suspect_runs using (run) where all_times_exact
), steps_out_of_order as (
    -- The records do not show which jobs had a stepmgr.
    select run, run_id, step, start_time, end_time, elapsed_s, suspended_s, true as may_have_two_clocks,
        unnest([
            {rule: 'end', event: 'ends', time: end_time, bound: start_time, other: 'before it starts',
                is_wrong: end_time < start_time},
            {rule: 'early', event: 'starts', time: start_time, bound: earliest, other: 'before its job',
                is_wrong: seconds_between(start_time, earliest) > rounding_s()},
            {rule: 'late', event: 'starts', time: start_time, bound: job_end_time, other: 'after its job has ended',
                is_wrong: seconds_between(job_end_time, start_time) > step_launch_s()
                    and job_state is distinct from 'RESIZING'},
            {rule: 'outlives', event: 'ends', time: end_time, bound: job_end_time, other: 'long after its job',
                is_wrong: seconds_between(job_end_time, end_time) > step_cleanup_s()
                    and seconds_between(job_end_time, start_time) <= step_launch_s()
                    and coalesce(job_state not in ('RESIZING', 'NODE_FAIL', 'PREEMPTED'), true)
                    and coalesce(job_suspended_s, 0) = 0 and coalesce(suspended_s, 0) = 0}
        ], recursive := true)
    from suspect_steps
), out_of_order as (
    select *, abs(seconds_between(bound, time)) as off_s
    from (from jobs_out_of_order union all from steps_out_of_order) anti join closed_runaways using (run)
    where is_wrong
), latest_times as (
    -- The start of a job that waits, and the end of one that runs, can be forecasts.
    select run_id, observed_at, greatest(submit_time, if(state = 'PENDING', null, start_time),
        if(has_finished(state, end_time) and times_exact, end_time, null)) as latest
    from job_rows where not is_placeholder and greatest(submit_time, start_time, end_time) > now()
), with_timestamp as materialized (
    select run_id, cluster, job_id, submit_time, end_time, suspended_s from job_rows where is_timestamp(suspended_s)
), suspended_from_the_start as (
    -- If the next record has a timestamp too, this one got its own from the resize that closed it.
    from with_timestamp own anti join with_timestamp later
        on later.job_id = own.job_id and later.cluster is not distinct from own.cluster
        and later.submit_time = own.end_time and later.run_id <> own.run_id
)
select run_id, step, rule, bound as expected, 'the order of events' as expected_from, time as actual,
    case
        when may_have_two_clocks and off_s <= clock_skew_s() then 'info'
        when rule = 'end' and elapsed_s > 0
            and elapsed_s + coalesce(suspended_s, 0) = seconds_between(start_time, end_time) + 3600 then 'info'
        when rule = 'outlives' then 'warning'
        else 'error'
    end as severity,
    format('A {} {} {}', if(step is null, 'job', 'step'), event, other) as cause,
    format('{} {} {} s {}', record_name(step), event, off_s, replace(other, 'long ', '')) as message,
    case
        when step is null and rule = 'end' and start_time is not null then 'times'
        when step is null and rule = 'start' and run not in (select run from step_kinds where has_opening_step)
            then 'start'
        -- A controller that crashed has started the job again in the same record, which leaves out the first time.
        when step = 'extern' and rule = 'early' and off_s > clock_skew_s()
            and time >= (select submit_time from job_rows j where j.run = out_of_order.run) then 'times'
    end as doubts,
    if(step is null and rule = 'start', 'its Submit', null) as witness, if(witness is null, null, bound) as witness_time
from out_of_order
union all by name
select run_id, 'future' as rule, date_trunc('second', greatest(now(), observed_at)) as expected,
    'the clock' as expected_from, latest as actual,
    if(seconds_ahead(latest, observed_at) > widest_zone_gap_s(), 'error', 'info') as severity,
    'A job is dated in the future' as cause, 'times' as doubts,
    format('the job is dated {} UTC, which has not come yet', strftime(latest, '%Y-%m-%d %H:%M:%S')) as message
from latest_times where seconds_ahead(latest, observed_at) > clock_skew_s()
union all by name
select run_id, 'suspended' as rule, 'a duration' as expected, 'the job''s life' as expected_from,
    'A job has a timestamp for Suspended' as cause, 'times' as doubts,
    format('the job was suspended for {} days, which leaves it no Elapsed', suspended_s // 86400) as message
from with_timestamp
union all by name
-- A suspended job that loses a node is booked as resumed at once, and goes on in the record with the timestamp.
select run_id, 'suspended' as rule, 'a suspension' as expected, 'the record after the resize' as expected_from,
    'A job has a timestamp for Suspended' as cause, 'times' as doubts,
    'the job seems to have shrunk while suspended, and is charged for the suspension until then' as message
from job_rows earlier semi join suspended_from_the_start later
    on later.job_id = earlier.job_id and later.cluster is not distinct from earlier.cluster
    and later.submit_time = earlier.end_time
where state = 'RESIZING' and run_id not in (select run_id from with_timestamp)
