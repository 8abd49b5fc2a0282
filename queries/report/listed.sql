-- The findings to list. Where not all fit, every cause gets its turn, and every job one finding before any gets two.
with of_jobs as (
    select finding_id, check_id, tres, cause, rank, status, hours_at_stake, occurred_at, status in ('new', 'known') as is_open,
        starts_with(tres, 'gres/') as is_gres,
        row_number() over (partition by cause, is_open, coalesce(run_id, finding_id)
            order by rank, status <> 'new', is_gres desc, hours_at_stake desc, step is null, tres, check_id, finding_id) as nth_of_job
    from covered
), chosen as (
    select finding_id, is_open, nth_of_job,
        row_number() over (partition by cause, is_open
            order by nth_of_job, rank, status <> 'new', is_gres desc, hours_at_stake desc, occurred_at desc, finding_id) as turn
    from of_jobs
    order by is_open desc, turn > $examples, status <> 'new', rank, nth_of_job, turn, finding_id
    limit $most
)
select finding_id, check_id, cause, severity, covered.rank, status, cluster, job_id, job_name, step, node, tres, expected,
    expected_from, actual, message, hours_at_stake, occurred_at, waiver, "user", account, place,
    is_open and nth_of_job = 1 and turn <= $examples as is_example
from chosen join covered using (finding_id) left join (select cause, place from report_causes) using (cause)
order by is_open desc, place, cause, try_cast(job_number(job_id) as bigint), job_id, occurred_at, nth_of_job, finding_id
