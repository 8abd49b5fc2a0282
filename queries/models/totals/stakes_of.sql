/*
row = "The hours of one run and TRES that a table of findings puts in doubt."
kind = "macro"
parameters = ["findings_table"]
*/
-- Several checks can see one fault, and a typed entry lies within the untyped one: each run and TRES counts once.
with entries as (
    select coalesce(run_id, finding_id) as holder, account, tres, max(hours_at_stake) as hours,
        min(columns('^(run_id|cluster|job_id|user|partition|occurred_at)$'))
    from query_table(findings_table)
    where status in ('new', 'known') and severity <> 'info' and hours_at_stake is not null and tres is not null
    group by all
)
select min(columns('^(run_id|cluster|job_id|user)$')), account, min("partition") as "partition",
    tres_name(tres) as tres, min(occurred_at) as occurred_at,
    greatest(sum(hours) filter (tres_type(tres) is null), sum(hours) filter (tres_type(tres) is not null)) as hours
from entries
group by holder, account, tres_name(tres)
