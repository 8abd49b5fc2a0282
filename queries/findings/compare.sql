-- Joins this audit's findings with the stored ones. `resolvable` has the stored ones whose record was checked again.
create or replace table all_findings as
with found_again as (
    select c.* replace (
            coalesce(s.first_seen, c.first_seen) as first_seen,
            -- The first value of a record that has changed twice is the one that was billed.
            if(c.check_id = 'record-changed', coalesce(s.expected, c.expected), c.expected) as expected
        ),
        true as is_found, true as in_this_audit, null::timestamptz as resolved_at, s.raised_in, s.status as was,
        s.finding_id is null or s.status = 'resolved'
            or severity_rank(c.severity) < severity_rank(s.severity)
            or c.check_id = 'record-changed' and c.actual <> s.actual as is_news
    from current_findings c left join stored_findings s using (finding_id)
), not_found as (
    select * exclude (status, waiver) replace (
            if(status <> 'resolved' and finding_id in (from resolvable), $now::timestamptz, resolved_at) as resolved_at
        ),
        false as is_found, false as in_this_audit, status as was, false as is_news
    from stored_findings anti join current_findings using (finding_id)
)
select *, null::varchar as waiver, null::varchar as status from (from found_again union all by name from not_found);

drop table current_findings;
