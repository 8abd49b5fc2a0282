-- `shown_counts` has, for each run that scontrol shows, its ReqTRES, AllocTRES and TresPer* fields; as `GRES` the sum
-- of its nodes' shares; as `batch` the batch host's; and as `TresPer` the total that those fields come to.
-- Without a submit time, the record could be of another run of a job that has had several.
create table shown_records as
select s.*, run_id, state, req_set, alloc_set
from shown_runs s join job_rows using (run) join tres_sets on set_id = alloc_set
where text <> '' and (submit_time is not null or not has_earlier_runs and state is distinct from 'RESIZING');

-- Ids come round again, so the start must agree too.
create table shown_steps as
with shown as (from shown_step_counts), jobs as (
    select run, run_id, cluster, shown_id from (
        select run, run_id, cluster, unnest([job_id, job_id_raw::varchar]) as shown_id from job_rows where exists (from shown)
    ) group by all
)
select distinct run, run_id, s.step, s.alloc_set, tres, count
from shown join jobs j on shown.job_id = shown_id and coalesce(lower(shown.cluster) = lower(j.cluster), true)
join step_rows s using (run) join tres_sets on set_id = s.alloc_set
where s.step = shown.step and s.start_time = shown.start_time and text <> '';
