/*
row = "A count that scontrol shows for a recorded step."
*/
with job_names as (
    select distinct run, run_id, cluster, unnest([job_id, job_id_raw::varchar]) as shown_id
    from job_rows where exists (from shown_step_counts)
)
select distinct run, run_id, s.step, s.alloc_set, tres, count
from shown_step_counts shown
join job_names j on shown.job_id = shown_id and coalesce(lower(shown.cluster) = lower(j.cluster), true)
join step_rows s using (run) join tres_sets on set_id = s.alloc_set
-- Ids come round again, so the start must agree too.
where s.step = shown.step and s.start_time = shown.start_time and text <> ''
