/*
row = "A run in an hour, if it was ever suspended: the seconds of that, and those that the rollup saw."
*/
with pauses as (
    select run_id, hour, now, rolled_early_at, r.until as run_until,
        s.since as paused_at, greatest(s.since, r.since) as since, nullif(s.until, 0) as resumed_at
    from run_hours r join suspensions s using (cluster, db_index)
    where was_suspended
)
select run_id, hour,
    sum(seconds_in_hour(since, least(coalesce(resumed_at, now), run_until), hour)) as paused_s,
    sum(if(paused_at > rolled_early_at, 0, seconds_in_hour(
        since, least(end_seen_at(resumed_at, rolled_early_at), end_seen_at(run_until, rolled_early_at)), hour
    ))) as seen_paused_s
from pauses group by run_id, hour
