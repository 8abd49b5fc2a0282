/*
summary = "A count is not the one that is expected."
severity = "error"
needs = ["expectations"]
rechecked = """
exists (
    from expectations e left join expected_runs using (expectation) left join job_rows j using (run)
    where starts_with(finding.rule, label || ': ') and (finding.run_id is null and not is_narrowed
        or j.run_id = finding.run_id)
        and if(finding.tres is null, not ends_with(finding.rule, 'step_count') or step_count is not null, exists (
            from expected_counts c
            where (c.expectation, c.tres, label || ': ' || side) = (e.expectation, finding.tres, finding.rule)
                and c.step is not distinct from finding.step)))"""
quotes_users = true
why = "The site has said what these jobs must be recorded with."
exceptions = """
A job that has not run yet is `info`. A count that the input cannot show is a warning. Too few jobs are `info` where a \
live source was asked for only some."""
remedy = """
Compare with `tresaudit explain` for the job's command line, then correct the cluster's settings or the expectation. \
If you change what it selects, waive the old finding: nothing checks that again."""
*/
with matched as (
    select *, coalesce(alloc_tres_text = '' and node_list is null and state is distinct from 'COMPLETED',
        state = 'PENDING', false) as never_ran,
        coalesce(state in ('RUNNING', 'SUSPENDED'), false) as is_running
    from expectations join expected_runs using (expectation) join runs using (run)
), counts as (
    select m.run_id, label, c.*, never_ran, is_running, steps_listed,
        c.step is not null and s.run is null as lacks_step,
        case when side = 'requested' then m.req_set when c.step is null then m.alloc_set else s.alloc_set end as set_id
    from matched m join expected_counts c using (expectation) left join step_rows s on s.run = m.run and s.step = c.step
    -- These records have no batch step, and only some of their job's numbered ones.
    where not (lacks_step and (m.run in (select run from perhaps_resized_runs)
        or m.state is not distinct from 'RESIZING' and is_numbered(c.step)
        or c.step = 'batch' and regexp_matches(job_id, '\+[1-9]')))
), compared as (
    select c.*, if(set_id is null, null, coalesce(t.count, 0)) as found, coalesce(rounding, 0) as rounding,
        if(side = 'requested', 'ReqTRES', 'AllocTRES') || ' of ' || record_name(step) as place
    from counts c left join tres_counts t using (set_id, tres)
)
select run_id, step, tres, label || ': ' || side as rule, count as expected,
    'expectation for ' || label as expected_from,
    if(lacks_step, 'no such step', found::varchar) as actual,
    case
        when never_ran and side = 'allocated' or lacks_step and is_running then 'info'
        when found is null and not (lacks_step and steps_listed) then 'warning'
        else 'error'
    end as severity,
    case severity when 'error' then 'Counts differ from'
        else 'Could not check' end || ' the expectation for ' || label as cause,
    format('expected {}={} in {}, ', tres, count, place) || case
        when severity = 'info' then 'which has not run'
        when severity = 'warning' then 'which the input does not show'
        when lacks_step then 'but there is no such step'
        else 'but it has ' || found
    end as message,
    if(severity = 'error', null, 0) as hours_at_stake
from compared where found is null or abs(found - count) > rounding
union all by name
select run_id, label || ': step_count' as rule, step_count as expected, 'expectation for ' || label as expected_from,
    found::varchar as actual, if(steps_listed, 'error', 'warning') as severity,
    if(steps_listed, 'Counts differ from', 'Could not check') || ' the expectation for ' || label as cause,
    format('expected {} numbered steps, ', step_count) || if(steps_listed, 'but there are ' || found,
        'and the input lists none of this time') as message
from (
    select *, (select count(distinct split_part(step, '+', 1)) from step_rows s
        where s.run = m.run and is_numbered(step)) as found
    from matched m
)
where not never_ran and (found > step_count
    or (found < step_count or not steps_listed and step_count is not null) and not is_running)
    and run not in (select run from perhaps_resized_runs) and state is distinct from 'RESIZING'
union all by name
select label || ': job_count' as rule, coalesce(job_count::varchar, 'at least 1') as wanted, wanted as expected,
    'expectation for ' || label as expected_from,
    found::varchar as actual,
    if(is_narrowed and found < coalesce(job_count, 1), 'info', 'error') as severity,
    'Counts differ from the expectation for ' || label as cause,
    format('expected {} jobs for {}, but there are {}', wanted, label, found) as message
from (
    select *, (select count(distinct (cluster, job_id)) from matched m where m.expectation = e.expectation) as found
    from expectations e
)
where coalesce(found <> job_count, found = 0)
