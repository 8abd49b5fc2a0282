-- The listings in which two rows may be one run listed twice, or a run of each of the hours that autumn repeats.
with alike as (
    select listing, any_value(job_id) as job_id from job_rows
    where db_index is null and not times_exact and state = 'REQUEUED'
        and look_alike(submit_time, submit_time + to_hours(1), $zone)
    group by listing, run_id having count(*) > 1
)
select listing, count(*) as runs, min(job_id) as example from alike group by listing
