-- When a listing's records were observed, and which of its jobs have their steps listed.

-- A window or a purge drops the steps before or after some instant, so the listed ones bound what can be missing.
create or replace table step_horizons as
select cluster, min(first_start) as first_start, min(first_end) as first_end,
    greatest(max(last_start), (select max(submit_time) from job_rows where listing = $listing)) as last_start,
    (select min(job_id) = max(job_id) from job_rows where listing = $listing) as is_one_job
from listed_steps where listing = $listing group by cluster;

-- One update for all six columns, since each update goes through every row.
update job_rows set
    observed_at = whole.read_at,
    lacks_elapsed = elapsed_s is null and suspended_s is null,
    -- --as-of can be weeks after an export. Elapsed and Suspended together say how far an open run had come by then.
    suspended_s = coalesce(suspended_s, if(
        source = 'file' and whole.read_at > whole.latest and state in ('RUNNING', 'SUSPENDED') and end_time is null
            and start_time is not null and elapsed_s is not null,
        coalesce(implied_suspension_s(start_time, whole.latest, elapsed_s), 0), null)),
    -- A Start that sacct -T has moved to its window's edge must still lie before this.
    steps_since = if(h.first_end = (select first_start from listings where listing = $listing and may_be_truncated),
        h.first_end + to_seconds(1), h.first_end),
    steps_until = if(h.is_listed, if(may_be_cut_by_window(source), least(h.last_start, end_time), end_time), null),
    -- A job's first step starts within a minute of the job.
    steps_listed = h.is_listed and (h.is_one_job or coalesce(
        coalesce(end_time >= h.first_end, true) and start_time >= h.first_start - to_seconds(60)
        and (start_time <= h.last_start or not may_be_cut_by_window(source)), true))
from (
    select c.cluster, h.* exclude (cluster), h.is_one_job is not null as is_listed
    from (select distinct cluster from job_rows where listing = $listing) c
    left join step_horizons h on c.cluster is not distinct from h.cluster
) h, (select observed_at as read_at, latest from listings where listing = $listing) whole
where listing = $listing and job_rows.cluster is not distinct from h.cluster;

update step_rows set observed_at = (select observed_at from listings where listing = $listing) where listing = $listing;
update loose_steps set observed_at = (select observed_at from listings where listing = $listing)
where listing = $listing;
