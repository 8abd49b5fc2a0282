/*
row = "A line that puts a closed period right, in the columns of `due_lines`."
*/
with latest as (
    from settled_lines join unsettled_items using (item)
    qualify row_number() over (partition by item order by is_due desc, amount nulls first, reason, from_time) = 1
)
select carried_from, run_id, cluster, job_id, job_id_raw, job_name, "user", account, account_path, "partition", qos,
    from_time, unit, formula, applies_to, if(difference is null, null, 0)::decimal(18, 6) as recorded,
    difference as amount, coalesce(lacks_factor, false) as lacks_factor,
    case
        when run_id is null then if(is_due, '', 'Withdrawn: ') || reason
        when is_due and reason is not null then reason
        when difference is null then 'The time that the job ran is no longer known.'
        when has_other_rate then 'Another rate applies to the job than when it was billed.'
        when was_billed then 'The job''s record, correction or QOS factor changed after the period was closed.'
        when run_id in (
                select run_id from frozen_lines where coalesce(carried_from, period_start) = latest.carried_from)
            then 'The job was billed to another account or in another unit.'
        else 'The job''s record arrived after the period was closed.'
    end as reason
from latest
