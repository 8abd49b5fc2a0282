-- What a bill has outside its closed periods, or as changes to them, for the runs that had ended before a time.
-- An erased user's runs stay, but no change to those that have been billed is carried.
select unit, sign(amount) as direction, abs(sum(amount)) as amount, count(distinct run_id) as runs,
    min(job_id) as example
from bill_lines
where period_start is null and amount is distinct from 0
    and (run_id in (select run_id from jobs where end_time < $before::timestamptz)
        or carried_from is not null and run_id in (select run_id from frozen_lines)
            and run_id in (select run_id from jobs where "user" = $user::varchar))
group by unit, direction order by unit, direction desc
