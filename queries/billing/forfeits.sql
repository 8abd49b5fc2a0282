-- What the bill has, as charges or as changes to closed periods, for the runs that had ended before a time.
select unit, sum(amount) as amount, count(distinct run_id) as runs, min(job_id) as example
from bill_lines
where unit is not null and amount is distinct from 0 and run_id in (select run_id from jobs where end_time < $before)
group by unit order by unit
