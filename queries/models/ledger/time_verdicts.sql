/*
row = "When a run whose times are in doubt started and ended."
*/
with late_starts as (
    select run, max(witness_time) as started_at, arg_max(witness, (witness_time, witness)) as witness,
        -- A resize closes one record and opens the next in the same second.
        bool_or(witness_time = submit_time and run in (select run from perhaps_resized_runs where has_earlier_record))
            as is_proven
    from open_findings join flagged_runs using (run) where doubts = 'start' and witness_time > start_time group by run
), lost_starts as (
    select r.run, min(s.start_time) as started_at
    from flagged_runs r left join step_rows s on s.run = r.run and coalesce(s.end_time >= r.submit_time, true)
    where r.start_time is null and coalesce(r.elapsed_s, 0) = 0 and r.end_time is not null
        and r.run in (select run from open_findings where doubts in ('allocation', 'start'))
    group by r.run
), verdicts as (
    select run, 1 as precedence, 'unknown' as basis, 'The recorded times are not those of the run.' as reason
    from open_findings where doubts = 'times'
    union all by name
    select run, 2 as precedence, ended_by, if(ended_by is null, 'unknown', 'estimated') as basis,
        if(end_time is null, 'The job''s end was lost', 'The recorded End is too late')
            || coalesce('; it had ended by ' || witness, ', and nothing bounds it') || '.' as reason
    from runaway_ends join flagged_runs using (run)
    union all by name
    select run, 3 as precedence, started_at, if(is_proven, 'proven', 'estimated') as basis,
        'This record''s time begins with ' || witness || '; the run held nothing of its own before that.' as reason
    from late_starts
    union all by name
    select run, 4 as precedence, started_at, if(started_at is null, 'unknown', 'estimated') as basis,
        'The job''s start was lost' || if(started_at is null, '.', '; its first step gives it.') as reason
    from lost_starts
), spans as (
    select run, arg_min(basis, precedence) as basis, string_agg(distinct reason, ' ' order by reason) as reason,
        max(started_at) as started_at, min(ended_by) as ended_by
    from verdicts group by run
)
select run, basis, reason, coalesce(ended_by, r.end_time) as end_time,
    least(coalesce(started_at, r.start_time), coalesce(ended_by, r.end_time)) as start_time,
    seconds_between(coalesce(started_at, r.start_time), coalesce(ended_by, r.end_time, observed_at)) as span_s,
    -- A suspension that is still open counts up to the time of reading, far past the run's end.
    greatest(0, if(state = 'SUSPENDED' and ended_by is not null and r.elapsed_s is not null,
        least(span_s, r.elapsed_s), span_s - coalesce(suspended_s, 0))) as elapsed_s
from spans join flagged_runs r using (run)
