-- What can be said of one listing once all of it is read.
insert into listings
with records as (
    select job_id, submit_time, start_time, end_time, elapsed_s, suspended_s, state from job_rows where listing = $listing
    union all by name
    select start_time, end_time, elapsed_s, suspended_s from step_rows where listing = $listing
    union all by name
    select start_time, end_time, elapsed_s, suspended_s from loose_steps where listing = $listing
), bounds as (
    select min(start_time) as first_start, max(end_time) as last_end,
        greatest(max(submit_time), max(start_time), max(end_time), make_timestamptz(max(
            epoch_us(start_time) + 1000000 * (least(elapsed_s, 1e9::bigint) + least(coalesce(suspended_s, 0), 1e9::bigint))
        ) filter (end_time is null and elapsed_s is not null))) as latest
    from records
)
select $listing, $name, $source, coalesce($observed_at::timestamptz, latest), first_start, last_end,
    -- sacct -T cuts many jobs at one instant.
    $source = 'file' and (
        select count(*) filter (start_time = first_start) > 1 or count(*) filter (end_time = last_end) > 1
        from job_rows where listing = $listing
    )
from bounds;

-- Only sacct -T gives an unfinished job an end.
create or replace table truncated as
from listings where listing = $listing and exists (
    from job_rows where listing = $listing and state in ('RUNNING', 'PENDING', 'SUSPENDED') and end_time is not null
) and may_be_truncated;

update job_rows set times_exact = false, start_time = if(state = 'PENDING', null, start_time),
    end_time = if(has_finished(state, end_time), end_time, null)
from truncated t where job_rows.listing = t.listing and (start_time = t.first_start or end_time = t.last_end);

update step_rows set times_exact = false, end_time = if(has_finished(state, end_time), end_time, null)
from truncated t where step_rows.listing = t.listing and (start_time = t.first_start or end_time = t.last_end);

-- A window or a purge drops the steps before or after some instant, so the listed ones bound what can be missing.
create or replace table step_horizons as
select cluster, min(first_start) as first_start, min(first_end) as first_end,
    greatest(max(last_start), (select max(submit_time) from job_rows where listing = $listing)) as last_start,
    (select min(job_id) = max(job_id) from job_rows where listing = $listing) as is_one_job
from listed_steps where listing = $listing group by cluster;

update job_rows set
    observed_at = (select observed_at from listings where listing = $listing),
    steps_since = h.first_end,
    steps_listed = h.is_listed and (h.is_one_job or coalesce(
        coalesce(end_time >= h.first_end, true) and start_time >= h.first_start - to_seconds(60)
        and (start_time <= h.last_start or source <> 'file'), true))
from (
    select c.cluster, h.* exclude (cluster), h.is_one_job is not null as is_listed
    from (select distinct cluster from job_rows where listing = $listing) c
    left join step_horizons h on c.cluster is not distinct from h.cluster
) h
where listing = $listing and job_rows.cluster is not distinct from h.cluster;

update step_rows set observed_at = (select observed_at from listings where listing = $listing) where listing = $listing;
update loose_steps set observed_at = (select observed_at from listings where listing = $listing) where listing = $listing;
