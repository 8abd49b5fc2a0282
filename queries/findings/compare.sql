-- Joins this audit's findings with the stored ones. `resolvable` has the stored ones whose record was checked again.
create or replace table all_findings as
with earlier_overlaps as (
    -- A runaway overlaps new jobs every night. It had ended by the first, whose hours this audit may not have loaded.
    select s.* from stored_findings s join current_findings c using (finding_id)
    where list_contains($blaming_neighbours::varchar[], s.check_id) and s.status <> 'resolved'
        and s.doubts = 'end' and c.doubts = 'end' and s.occurred_at < c.occurred_at
        and not has_every_run_at(s.occurred_at)
), found_again as (
    select c.* replace (
            coalesce(s.first_seen, c.first_seen) as first_seen,
            -- The first value of a record that has changed twice is the one that was billed.
            if(c.check_id = 'record-changed', coalesce(s.expected, c.expected), c.expected) as expected,
            coalesce(e.occurred_at, c.occurred_at) as occurred_at, coalesce(e.witness_time, c.witness_time) as witness_time,
            coalesce(e.actual, c.actual) as actual, coalesce(e.message, c.message) as message,
            greatest(e.hours_at_stake, c.hours_at_stake) as hours_at_stake
        ),
        true as is_found, true as in_this_audit, null::timestamptz as resolved_at, s.raised_in, s.status as was,
        s.finding_id is null or s.status = 'resolved'
            or severity_rank(c.severity) < severity_rank(s.severity)
            or c.check_id = 'record-changed' and c.actual <> s.actual as is_news
    from current_findings c left join stored_findings s using (finding_id) left join earlier_overlaps e using (finding_id)
), not_found as (
    select * exclude (status, waiver) replace (
            if(status <> 'resolved' and finding_id in (from resolvable), $now::timestamptz, resolved_at) as resolved_at
        ),
        false as is_found, false as in_this_audit, status as was, false as is_news
    from stored_findings anti join current_findings using (finding_id)
)
select *, null::varchar as waiver, null::varchar as status from (from found_again union all by name from not_found);

drop table current_findings;
