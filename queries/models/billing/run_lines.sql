/*
row = "A run's charge in one unit and one row of `rate_periods`, as `recorded` and as corrected."
kind = "view"
*/
with unchanged as (
    select *, share as recorded, share as amount, why_unpriced as why from part_charges where not is_changed
), changed as (
    select run_id, since_s, unit, closed_period,
        arg_min(columns('^(cluster|job_id|job_id_raw|job_name|user|account|partition|qos|submit_time)$'), side),
        arg_min(columns('^(first_s|formula|applies_to|uses_factor|usage_factor)$'), side),
        coalesce(sum(hours) filter (side = 'corrected'), 0) as hours,
        any_value(why_unpriced) filter (side = 'corrected') as why_unknown,
        if(why_unknown is null, coalesce(sum(share) filter (side = 'recorded'), 0), null)::decimal(18, 6) as recorded,
        if(why_unknown is null, coalesce(sum(share) filter (side = 'corrected'), 0), null)::decimal(18, 6) as amount
    from part_charges where is_changed group by run_id, since_s, unit, closed_period
), explained as (
    select changed.*,
        nullif(concat_ws(': ', why_unknown, if(recorded = amount and basis <> 'estimated', null, reason)), '') as why
    from changed join (select run_id, basis, reason from corrected_jobs where basis <> 'recorded') using (run_id)
)
select closed_period, run_id, cluster, job_id, job_id_raw, job_name, "user", lower(account) as account, "partition", qos,
    submit_time, to_timestamp(greatest(first_s, since_s)) as from_time, hours, unit, formula, applies_to, recorded,
    amount, why as reason, uses_factor and usage_factor is null as lacks_factor
from (from unchanged union all by name from explained)
