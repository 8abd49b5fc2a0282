-- Most stored runs that are read again have not changed. Each is dropped for its new reading, which spares the merge.
create table unchanged_runs as
with step_hashes as (
    select run, sum(hash(*columns($step_content::varchar[]), node_set, alloc_set, listed_cpus)) as of_steps
    from (select *, if(alloc_set is null, cpus, null) as listed_cpus from step_rows) group by run
), run_hashes as (
    select run, run_id, listing, observed_at, steps_listed, steps_since, steps_until,
        hash(*columns($job_content::varchar[]), node_set, req_set, alloc_set, listed_cpus, erased) as of_job,
        of_job + coalesce(of_steps, 0) as content
    from (select *, if(alloc_set is null, cpus, null) as listed_cpus from job_rows)
    left join step_hashes using (run) where not is_placeholder
)
select distinct on (old.run) old.run as old_run, new.run as new_run, old.steps_listed, old.steps_since,
    old.steps_until
from run_hashes old join run_hashes new using (run_id, content)
where old.listing < 0 and new.listing >= 0 and new.observed_at >= old.observed_at;

update job_rows
set steps_listed = job_rows.steps_listed or old.steps_listed, steps_since = least(job_rows.steps_since, old.steps_since),
    steps_until = greatest(job_rows.steps_until, old.steps_until)
from unchanged_runs old where run = new_run;

delete from job_rows where run in (select old_run from unchanged_runs);
delete from step_rows where run in (select old_run from unchanged_runs);
