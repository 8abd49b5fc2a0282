-- The gravest causes, each with a few of its jobs, and for each job the finding that says most.
with ranked as not materialized (
    select *, severity_rank(severity) as rank, coalesce(run_id, finding_id) as holder
    from query_table($table) where status <> 'waived'
), holders as (
    select cause, holder, min(rank) as rank, max(hours_at_stake) as hours, min(occurred_at) as occurred_at
    from ranked group by cause, holder
), by_check as (
    select cause, check_id, cause_id, bug_id, min(rank) as rank from ranked group by all
), evidence as (
    select cause, list_sort(list(distinct check_id)) as check_ids, min(bug_id) as bug_id,
        arg_min(check_id, (rank, check_id)) as check_id, arg_min(cause_id, (rank, check_id)) as cause_id
    from by_check group by cause
), causes as (
    select cause, ['error', 'warning', 'info'][min(rank)] as severity, count(*) as holders, count(*) over () as causes,
        row_number() over (order by min(rank), count(*) desc, cause) as place,
        arg_min(holder, (rank, -coalesce(hours, 0), occurred_at, holder), $most_jobs) as examples
    from holders group by cause qualify place <= $most_causes
), examples as (
    select distinct on (cause, holder) cause, cluster, job_id, job_name, "user", message, occurred_at
    from ranked semi join (select cause, unnest(examples) as holder from causes) using (cause, holder)
    order by cause, holder, rank, starts_with(tres, 'gres/') desc, hours_at_stake desc, step is not null desc, tres,
        check_id
)
select * exclude (examples) from causes join evidence using (cause) join examples using (cause)
order by place, occurred_at, job_id, message
