-- A file's local time in the hour that autumn repeats can mean two instants. If the tables have one of them, it is that.
create macro settled(listed, in_tables) as if(abs(seconds_between(listed, in_tables)) = 3600, in_tables, listed);

update sacct_records set run_id = later.run_id, submit_time = later.submit_time
from (
    select listed.run_id as listed_run_id, job.run_id, job.submit_time
    from sacct_records listed join tables_after job using (cluster, job_id)
    where listed.step is null and job.step is null and not listed.times_exact
        and seconds_between(listed.submit_time, job.submit_time) = 3600
        and listed.run_id not in (select run_id from tables_after)
) later
where sacct_records.run_id = listed_run_id;

update sacct_records listed
set eligible_time = settled(listed.eligible_time, t.eligible_time),
    start_time = settled(listed.start_time, t.start_time), end_time = settled(listed.end_time, t.end_time)
from tables_after t
where not listed.times_exact and listed.run_id = t.run_id and listed.step is not distinct from t.step;
