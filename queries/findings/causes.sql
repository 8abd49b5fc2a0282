-- The gravest causes, each with a few of its jobs, and for each job the finding that says most.
with ranked as (
    select *, severity_rank(severity) as rank
    from query_table($table) where status <> 'waived'
), holders as (
    select distinct on (cause, coalesce(run_id, finding_id)) * from ranked
    order by cause, coalesce(run_id, finding_id), rank, starts_with(tres, 'gres/') desc, hours_at_stake desc,
        step is not null desc, tres, check_id
), evidence as (
    select cause, list_sort(list(distinct check_id)) as check_ids from ranked group by cause
), causes as (
    select cause, ['error', 'warning', 'info'][min(rank)] as severity, count(*) as holders,
        arg_min(check_id, (rank, check_id)) as check_id, arg_min(cause_id, (rank, check_id)) as cause_id,
        min(bug_id) as bug_id, count(*) over () as causes,
        row_number() over (order by min(rank), count(*) desc, cause) as place
    from holders group by cause
)
select causes.*, check_ids, cluster, job_id, job_name, "user", message
from holders join causes using (cause) join evidence using (cause)
where place <= $most_causes
qualify row_number() over (partition by place order by rank, hours_at_stake desc, occurred_at, job_id, message)
    <= $most_jobs
order by place, occurred_at, job_id, message
