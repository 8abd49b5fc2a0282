-- Whether a listing's ids were given anew, as in an anonymized export. Otherwise the jobs that were never requeued
-- stand in the order of their submission, however many others do not.
with plain_jobs as (
    select cluster, submit_time, try_cast(job_id as bigint) as id from job_rows
    where listing = $listing and submit_time is not null and not contains(job_id, '_') and id is not null
), with_later_ids as (
    -- Only the next few, since the ids may have come round.
    select submit_time,
        min(submit_time) over (partition by cluster order by id rows between current row and 30 following)
            as earliest_from_here
    from plain_jobs
)
select count(*) >= 20 and count(*) filter (submit_time < earliest_from_here + to_seconds(5)) < count(*) / 4
from with_later_ids
