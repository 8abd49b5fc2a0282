/*
summary = "A job's or a step's times are in an impossible order."
severity = "error"
needs = ["Start"]
why = "Usage is a count times a duration, so it is wrong whenever the times are."
exceptions = """
A step ends when its completion arrives, which can be after its job has: up to 15 minutes is passed, and any time \
after a resize, a node failure or a suspension. Batch and extern steps start before a job whose nodes had to power \
up. Local times in the hour of a clock change are not judged. Times that are off by just the hour that Elapsed \
contradicts are `info`: give --timezone."""
remedy = "Check the clocks of the controller and the nodes. If the job was resized under Slurm 22.05, see `runs-overlap`."
*/
with faults as (
    select run_id, null as step, start_time, end_time, elapsed_s, suspended_s, unnest([
        {rule: 'start', event: 'starts', time: start_time, bound: submit_time, other: 'before it was submitted', is_wrong: start_time < submit_time},
        {rule: 'end', event: 'ends', time: end_time, bound: coalesce(start_time, submit_time),
            other: if(start_time is null, 'before it was submitted', 'before it starts'), is_wrong: end_time < coalesce(start_time, submit_time)}
    ], recursive := true)
    from job_rows where times_exact and (start_time < submit_time or end_time < coalesce(start_time, submit_time))
    union all
    select run_id, step, start_time, end_time, elapsed_s, suspended_s, unnest([
        {rule: 'end', event: 'ends', time: end_time, bound: start_time, other: 'before it starts', is_wrong: end_time < start_time},
        {rule: 'early', event: 'starts', time: start_time, bound: earliest, other: 'before its job', is_wrong: start_time < earliest - to_seconds(2)},
        {rule: 'late', event: 'starts', time: start_time, bound: job_end_time, other: 'after its job has ended',
            is_wrong: start_time > job_end_time + to_seconds(60) and job_state is distinct from 'RESIZING'},
        {rule: 'outlives', event: 'ends', time: end_time, bound: job_end_time, other: 'long after its job',
            is_wrong: end_time > job_end_time + to_seconds(900) and start_time <= job_end_time + to_seconds(60)
                and coalesce(job_state not in ('RESIZING', 'NODE_FAIL', 'PREEMPTED'), true)
                and coalesce(job_suspended_s, 0) = 0 and coalesce(suspended_s, 0) = 0}
    ], recursive := true)
    from (select *, if(is_numbered(step), coalesce(job_start_time, job_submit_time), job_submit_time) as earliest from job_steps)
    where all_times_exact
        and (end_time < start_time or start_time < earliest or epoch_us(greatest(start_time, end_time)) > epoch_us(job_end_time) + 60000000)
)
select run_id, step, rule, bound as expected, 'the order of events' as expected_from, time as actual,
    case
        when rule = 'end' and elapsed_s > 0 and elapsed_s + coalesce(suspended_s, 0) = seconds_between(start_time, end_time) + 3600 then 'info'
        when rule = 'outlives' then 'warning'
        else 'error'
    end as severity,
    format('A {} {} {}', if(step is null, 'job', 'step'), event, other) as cause,
    format('{} {} {} s {}', record_name(step), event, abs(seconds_between(bound, time)), replace(other, 'long ', '')) as message
from faults where is_wrong
