/*
row = "An instant at which a job of `jobs` was resized."
*/
select distinct cluster, coalesce(job_id_raw::varchar, job_id) as job, end_time as resized_at
from jobs where state = 'RESIZING'
