/*
row = "A run that started, corrected and clipped to the period, with its wait."
kind = "view"
*/
with started as (
    -- A job that is held, or that depends on another, does not wait for resources.
    -- One that is requeued after a resize keeps the time of the resize as its Eligible.
    select *, greatest(eligible_time, submit_time) as waits_from
    from spans_of('corrected_jobs')
    -- Up to 22.05, a job that was refused or cancelled in the queue has a Start too.
    where ran_s > 0 or start_time is not null and (node_list is not null or cpus > 0 and alloc_tres_text <> '')
)
select started.*, resized_at is not null as follows_resize,
    if(follows_resize or waits_from > start_time or not times_exact, null, seconds_between(waits_from, start_time))
        as wait_s
from started
left join resize_times r on r.cluster is not distinct from started.cluster
    and job = coalesce(job_id_raw::varchar, job_id) and resized_at = submit_time
