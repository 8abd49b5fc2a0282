-- Once a listing is read: the times that it spans, whether sacct -T cut them, and which jobs have their steps listed.
insert into listings by name
with records as (
    select submit_time, start_time, end_time, elapsed_s, suspended_s from job_rows where listing = $listing
    union all by name
    select start_time, end_time, elapsed_s, suspended_s from step_rows where listing = $listing
    union all by name
    select start_time, end_time, elapsed_s, suspended_s from loose_steps where listing = $listing
), with_reach as (
    -- An open record shows how long it had run. The cap, 31 years, keeps a nonsensical duration from overflowing.
    select *, if(end_time is null, make_timestamptz(epoch_us(start_time) + 1_000_000 * (
        least(coalesce(elapsed_s, 0), 1_000_000_000) + least(coalesce(suspended_s, 0), 1_000_000_000)
    )), end_time) as reached
    from records
), bounds as (
    select min(start_time) as first_start, max(end_time) as last_end,
        least(min(submit_time), first_start, min(end_time)) as earliest,
        -- A time that has not come yet is a wrong clock's.
        greatest(
            max(submit_time) filter (submit_time <= $latest_credible),
            max(start_time) filter (start_time <= $latest_credible),
            max(reached) filter (reached <= $latest_credible)
        ) as latest
    from with_reach
), of_jobs as (
    select list(distinct coalesce(cluster, '')) as clusters, min(end_time) as first_end,
        -- sacct -T cuts many jobs at one instant.
        count(*) filter (start_time = first_start) > 1 or count(*) filter (end_time = last_end) > 1 as has_shared_edge
    from job_rows, bounds where listing = $listing
)
select $listing as listing, $name as name, $source as source, bounds.*, clusters, first_end,
    coalesce($observed_at::timestamptz, latest, if(earliest is null, null, date_trunc('second', now()))) as observed_at,
    may_be_cut_by_window($source) and has_shared_edge as may_be_truncated
from bounds, of_jobs;

-- Only sacct -T gives an end to an unfinished job, or to one that was still waiting at its window's end.
create or replace table truncated as
from listings where listing = $listing and exists (
    from job_rows where listing = $listing and (
        state in ('RUNNING', 'PENDING', 'SUSPENDED') and end_time is not null
        or end_time = last_end and start_time > end_time and coalesce(elapsed_s, 0) = 0)
) and may_be_truncated;

update job_rows set times_exact = false, start_time = if(state = 'PENDING', null, start_time),
    end_time = if(has_finished(state, end_time), end_time, null),
    suspended_s = coalesce(suspended_s, implied_suspension_s(start_time, end_time, elapsed_s))
from truncated t where job_rows.listing = t.listing and (start_time = t.first_start or end_time = t.last_end);

update step_rows set times_exact = false, end_time = if(has_finished(state, end_time), end_time, null)
from truncated t where step_rows.listing = t.listing and (start_time = t.first_start or end_time = t.last_end);

-- A window or a purge drops the steps before or after some instant, so the listed ones bound what can be missing.
create or replace table step_horizons as
select cluster, min(first_start) as first_start, min(first_end) as first_end,
    greatest(max(last_start), (select max(submit_time) from job_rows where listing = $listing)) as last_start,
    (select min(job_id) = max(job_id) from job_rows where listing = $listing) as is_one_job
from listed_steps where listing = $listing group by cluster;

-- A job's first step starts within a minute of the job.
update job_rows set
    observed_at = whole.read_at,
    -- --as-of can be weeks after an export. Elapsed and Suspended together say how far an open run had come by then.
    suspended_s = coalesce(suspended_s, if(
        source = 'file' and whole.read_at > whole.latest and state in ('RUNNING', 'SUSPENDED') and end_time is null
            and start_time is not null and elapsed_s is not null,
        coalesce(implied_suspension_s(start_time, whole.latest, elapsed_s), 0), null)),
    -- A Start that sacct -T has moved to its window's edge must still lie before this.
    steps_since = if(h.first_end = (select first_start from listings where listing = $listing and may_be_truncated),
        h.first_end + to_seconds(1), h.first_end),
    steps_until = if(h.is_listed, if(may_be_cut_by_window(source), least(h.last_start, end_time), end_time), null),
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
