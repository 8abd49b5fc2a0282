/*
row = "A run in one hour: the seconds from its start to its end, and those that the rollup charged."
*/
with periods as (
    select cluster, min(hour) as first_hour, max(hour) as last_hour from rollup_hours group by cluster
), started_runs as (
    select cluster, run_id, job_id, db_index, alloc_tres,
        if(list_contains(table_notes, 'no-association'), null, account) as account,
        epoch(eligible_time)::bigint as eligible,
        epoch(start_time)::bigint as since, epoch(end_time)::bigint as until,
        suspended_s, suspended_s > 0 or state = 'SUSPENDED' as was_suspended
    from tables_after where step is null and start_time is not null
), spread as (
    select started_runs.*, unnest(range(
        greatest(first_hour, since - (since - first_hour) % hour_s()), least(until, last_hour) + 1, hour_s()
    )) as hour
    from started_runs join periods using (cluster)
)
select *,
    seconds_in_hour(since, coalesce(until, now), hour) as ran_s,
    -- An early rollup charges what is running then to the end of the hour, and nothing that starts later.
    if(since > rolled_early_at, 0, seconds_in_hour(since, end_seen_at(until, rolled_early_at), hour)) as charged_s,
    -- Whether it saw a start or an end of its own second is not known.
    if(rolled_early_at in (since, until), hour + hour_s() - rolled_early_at, 0) as borderline_s,
    coalesce(eligible < hour + hour_s(), false) as is_eligible
from spread join rollup_hours using (cluster, hour)
