-- A run's parts are one row, but those that are carried or unpriced stand apart, as does each credit.
select cluster, job_id, any_value(job_name) as job_name, "user", account, any_value("partition") as "partition",
    any_value(qos) as qos, min(from_time) as from_time, round(sum(hours), 6) as hours, unit,
    sum(recorded) as recorded, sum(correction) as correction, sum(carried) as carried, sum(credit) as credit,
    sum(amount) as amount, carried_from, string_agg(distinct reason, ' ' order by reason) as reason, run_id
from line_figures
group by run_id, cluster, job_id, "user", account, unit, carried_from, amount is null,
    if(run_id is null, (from_time, reason), null)
order by unit, from_time, run_id, carried_from, account, reason
