/*
row = "A day of the store on which loaded runs were submitted, with how many are selected and the range of their `run`."
*/
select day_of(min(submit_time)) as day, day_number(submit_time) as number, count(*) filter (selected) as runs,
    min(run) filter (selected) as first_run, max(run) filter (selected) as last_run
from job_rows group by number
