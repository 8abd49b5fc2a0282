-- The faults to list, each with its most telling findings. The submit times spare reading the other days' texts.
with chosen as (
    from report_queue where in_line <= $most
), covered as (
    select *, standing_of(status) as standing from report_findings
    where (is_wanted or run_id in (select run_id from report_changes))
        and (submit_time is null or submit_time between $first_submit::timestamptz and $last_submit::timestamptz)
), telling as (
    select *, row_number() over (partition by cause, holder, standing
        order by rank, status <> 'new', tres_priority(tres) desc, hours_at_stake desc, step is null, tres, finding_id
    ) as nth
    from covered semi join chosen using (cause, holder, standing)
), evidence as (
    select cause, holder, standing, count(*) as findings, any_value(cluster) as cluster, any_value(job_id) as job_id,
        any_value(job_name) as job_name, arg_min(node, nth) as node,
        arg_min({finding_id: finding_id, check_id: check_id, message: message, expected: expected, actual: actual,
            expected_from: expected_from, waiver: waiver}, nth, $most_evidence) as evidence
    from telling group by all
)
select cause, place, turn, is_example, status, rank, severity_of(rank) as severity, "user", account,
    split(checks, '/') as checks, findings, occurred_at, stake, is_unknown, cluster, job_id, job_name, node, evidence
from chosen join evidence using (cause, holder, standing)
left join (select cause, place from report_causes) using (cause)
order by not is_open, status <> 'new', place, cause, standing, turn
