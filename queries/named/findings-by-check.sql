/*
summary = "Open findings by check."
*/
select check_id, count(distinct run_id) as runs, count(*) filter (severity = 'error') as errors,
    count(*) filter (severity = 'warning') as warnings, count(*) filter (severity = 'info') as infos
from findings where status in ('new', 'known')
group by all order by errors desc, warnings desc, infos desc, 1
