-- Most stored runs that are read again have not changed. Each is dropped for its new reading, which spares the merge.
create table unchanged_runs as
with steps as (
    select run, sum(hash(step, step_name, state, start_time, end_time, times_exact, elapsed_s, suspended_s, nodes, node_set,
        if(alloc_set is null, cpus, null), tasks, submit_line, alloc_set, table_notes)) as steps_hash
    from step_rows group by run
), runs as (
    select run, run_id, listing, observed_at, steps_listed, steps_since, coalesce(steps_hash, 0) + hash(
        job_id, job_id_raw, db_index, job_name, "user", account, "partition", qos, reservation, "constraints", state,
        submit_time, eligible_time, start_time, end_time, times_exact, elapsed_s, suspended_s, time_limit_s, nodes, node_set,
        if(alloc_set is null, cpus, null), submit_line, req_set, alloc_set, table_notes, erased) as content
    from job_rows left join steps using (run) where not is_placeholder
)
select distinct on (old.run) old.run as old_run, new.run as new_run, old.steps_listed, old.steps_since
from runs old join runs new using (run_id, content)
where old.listing < 0 and new.listing >= 0 and new.observed_at >= old.observed_at;

update job_rows set steps_listed = job_rows.steps_listed or old.steps_listed, steps_since = least(job_rows.steps_since, old.steps_since)
from unchanged_runs old where run = new_run;

delete from job_rows where run in (select old_run from unchanged_runs);
delete from step_rows where run in (select old_run from unchanged_runs);
