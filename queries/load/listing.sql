-- The times that a listing spans, once it is read.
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
