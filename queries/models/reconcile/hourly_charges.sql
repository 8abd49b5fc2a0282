/*
row = "A TRES of a run in one hour: `job_seconds` as sacct's user would sum them, `due_seconds` as Slurm does."
kind = "view"
*/
with entries as (
    select cluster, run_id, job_id, account, hour, not_compared, is_eligible, ran_s, charged_s, borderline_s,
        least(coalesce(paused_s, 0), ran_s) as paused_s, least(coalesce(seen_paused_s, 0), charged_s) as seen_paused_s,
        not_compared is null and is_eligible as is_in_rollup,
        -- The job's own row says how long it was suspended, but not when.
        coalesce(suspended_s, 0) - coalesce(sum(suspended_hours.paused_s) over (partition by run_id), 0) as unplaced_s,
        -- A purged suspension began before the first that is left.
        unplaced_s > 0 and coalesce(since < first_suspension and hour < first_suspension + unplaced_s, true)
            and is_in_rollup as may_hold_purged_pause,
        hour = min(hour) filter (not_compared is null and is_eligible) over (partition by run_id) as is_first_hour,
        unnest(map_entries(alloc_tres)) as entry
    from run_hours left join suspended_hours using (run_id, hour)
)
select * exclude (entry), entry.key as tres, entry.value::hugeint as count,
    count * (ran_s - paused_s) as job_seconds,
    -- The rollup spares a suspended job only its CPUs.
    if(is_in_rollup, count * (charged_s - if(tres = 'cpu', seen_paused_s, 0)), 0) as due_seconds,
    if(is_in_rollup and tres <> 'cpu', count * paused_s, 0) as suspended_seconds,
    if(may_hold_purged_pause and tres = 'cpu', count * least(unplaced_s, charged_s), 0) as spared_at_most,
    if(may_hold_purged_pause and tres = 'cpu' and is_first_hour, count * unplaced_s, 0) as spared_in_all
from entries where is_rolled_up_by_time(entry.key)
