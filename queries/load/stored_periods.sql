-- The periods, in whole hours, in which the selected runs ran. Stored runs that overlap them are their neighbours.
with selected_runs as (
    select *, map($clusters::varchar[], $latest::timestamptz[])[coalesce(cluster, '')] as stored_until
    from job_rows where selected and start_time is not null
), revisited_runs as (
    select unnest($revisited::varchar[])
), spans as (
    -- An open run that is already stored has been checked up to the last audit.
    select if(end_time is null and submit_time < stored_until, greatest(start_time, stored_until), start_time) as first,
        coalesce(end_time, observed_at, start_time) as last
    from selected_runs where end_time is null or run_id not in (from revisited_runs)
    union all
    -- An old run with wrong times must not bring the whole store along whenever its turn comes.
    select if(end_time < start_time, end_time, greatest(start_time, end_time - interval 7 days)), end_time
    from selected_runs where end_time is not null and run_id in (from revisited_runs)
    union all
    select start_time, start_time from selected_runs where run_id in (from revisited_runs)
    union all
    select start_time, start_time from loose_steps where start_time is not null
), hour_spans as (
    select distinct epoch(least(first, last))::bigint // 3600 as first,
        epoch(greatest(first, last))::bigint // 3600 + 1 as last
    from spans
), marked_spans as (
    select *, coalesce(first > max(last) over earlier, true) as opens_a_period
    from hour_spans window earlier as (order by first, last rows between unbounded preceding and 1 preceding)
), numbered_spans as (
    select *, sum(opens_a_period::int) over (order by first, last) as period from marked_spans
)
select to_timestamp(min(first) * 3600) as period_start, to_timestamp(max(last) * 3600) as period_end
from numbered_spans group by period
