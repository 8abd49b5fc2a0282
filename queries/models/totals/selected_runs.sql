/*
row = "A run of `jobs`, or one of which only `steps` has records."
*/
with recorded as materialized (
    select run_id, cluster, job_id, job_id_raw, job_name, state, submit_time, start_time, end_time from jobs
)
select *, false as is_orphan from recorded
union all by name
select run_id, min(cluster) as cluster, min(job_id_raw) as job_id_raw, true as is_orphan
from steps anti join recorded using (run_id) group by run_id
