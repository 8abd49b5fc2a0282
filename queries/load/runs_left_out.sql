-- The jobs of a file that were requeued, and of which it has only the last run. Ids are given in the order of
-- submission, and a requeue sets Submit anew. Tasks get their ids later, and a federation's come from several clusters.
with plain_jobs as (
    select run, listing, cluster, job_id, submit_time, selected, try_cast(job_id as bigint) as id from job_rows
    where list_contains($listings::integer[], listing) and times_exact and submit_time is not null
        and not contains(job_id, '_') and id < 1 << 26
), with_neighbours as (
    select *, lag(submit_time) over by_id as before, lead(submit_time) over by_id as after
    from plain_jobs window by_id as (partition by cluster order by id, submit_time)
), submitted_late as (
    -- Where ids have come round again, the neighbours are out of order themselves, or far older.
    from with_neighbours
    where before <= after and submit_time between after + to_seconds(5) and after + to_days(30)
        -- The earlier run can lie in the period though the last one does not.
        and (selected or before < $period_end::timestamptz and run in (from runs_after_period))
), listing_every_run as (
    select listing, earlier.cluster from (from job_rows where state in ('REQUEUED', 'PREEMPTED', 'NODE_FAIL')) earlier
    join job_rows later using (listing, job_id)
    where later.submit_time > earlier.submit_time and later.cluster is not distinct from earlier.cluster
)
select late.listing, count(*) as jobs, min(id) as example
from submitted_late late join listings using (listing)
anti join listing_every_run sound on sound.listing = late.listing and sound.cluster is not distinct from late.cluster
-- A run that ended before the file's first may only lie outside its period.
where submit_time > first_end and not exists (
    from job_rows earlier
    where earlier.job_id = late.job_id and earlier.cluster is not distinct from late.cluster
        and earlier.submit_time < late.submit_time)
group by late.listing
