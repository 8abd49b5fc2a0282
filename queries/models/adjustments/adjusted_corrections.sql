/*
row = "A row of `corrections`: an `[[adjust]]`'s, or the audit's where none replaces it."
kind = "view"
*/
with recorded as (
    select distinct on (run_id) * exclude (tres, count, seconds, reason) from adjusted_runs
), of_unknown_weight as (
    select run_id from adjusted_counts c join recorded r using (run_id)
    semi join billing_weights w on w.tres = lower(c.tres) and w."partition" = r."partition"
    where corrected_count is null
), of_counts as (
    select run_id, tres, corrected_count, 'manual' as basis, reason from adjusted_counts where corrected_count is not null
    union all
    select run_id, tres, null, 'unknown', 'The adjusted total is not the sum of its types; adjust those too.'
    from adjusted_counts where corrected_count is null
    union all
    select run_id, 'billing', null, 'unknown', 'Billing follows from types whose counts are not known.'
    from adjusted_allocations semi join of_unknown_weight using (run_id)
    union all
    select run_id, 'billing', coalesce(weighted, if(is_as_recorded, recorded_tres['billing'], null)) as billing,
        if(billing is null, 'unknown', if(has_weights, 'manual', 'estimated')),
        if(billing is null, 'Billing follows from an adjusted count, by weights that are not known.', reason)
    from adjusted_allocations anti join of_unknown_weight using (run_id)
    left join reweighed('adjusted_allocations') using (run_id)
    where weighted is not null or corrected_tres['billing'] > 0 and not is_as_audited
), of_times as (
    -- More hours than the record spans are spread over that span, so that they stay in the periods that list the run.
    select distinct on (run_id) run_id, 'manual' as basis, a.reason, a.seconds as elapsed_s,
        -- No period before a run's Submit lists it, and the record that a resize opens can have an earlier Start.
        coalesce(c.start_time, greatest(coalesce(a.start_time, a.end_time - to_seconds(a.seconds)), a.submit_time))
            as started_at,
        greatest(started_at, least(
            started_at + to_seconds(a.seconds + coalesce(suspended_s, 0)),
            coalesce(a.end_time, observed_at))) as ended_at
    from adjusted_runs a left join (from audited_corrections where tres is null) c using (run_id)
    where a.seconds is not null order by run_id, adjustment
), manual as (
    select c.*, if(tres is null, null, coalesce(alloc_tres[tres], 0)) as recorded_count, cluster, job_id, submit_time
    from (
        from of_counts
        union all by name
        select * rename (started_at as start_time, ended_at as end_time) from of_times
    ) c join recorded using (run_id)
)
from audited_corrections a
where not exists (from manual m where m.run_id = a.run_id and m.tres is not distinct from a.tres)
union all by name
from manual where tres is distinct from 'billing' or corrected_count is distinct from recorded_count
