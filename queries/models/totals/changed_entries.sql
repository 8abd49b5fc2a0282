/*
row = "The row of `ledger` for one TRES of a run that has corrections."
kind = "view"
*/
with both_spans as (
    select recorded.*, coalesce(corrected.seconds, 0) as corrected_seconds, corrected.alloc_tres as held,
        unknown_tres, is_time_unknown
    from spans_of('replaced_jobs') recorded join spans_of('changed_jobs') corrected using (run_id)
    -- A record without a start is in every period, until a correction places it.
    where corrected.is_in_period or recorded.is_in_period and (recorded.first_s is not null or recorded.seconds > 0)
), entries as (
    select *, unnest(list_distinct(list_concat(map_keys(alloc_tres), map_keys(held), unknown_tres))) as tres
    from both_spans
)
select run_id, e.cluster, e.job_id, "user", account, "partition", qos, state, e.tres,
    coalesce(alloc_tres[e.tres], 0) as recorded_count, coalesce(seconds, 0) as recorded_s,
    if(of_count.basis is null, coalesce(alloc_tres[e.tres], 0), of_count.corrected_count) as corrected_count,
    if(is_time_unknown, null, corrected_seconds) as corrected_s,
    weaker_basis(of_count.basis, of_time.basis) as basis,
    nullif(concat_ws(' ', of_count.reason, nullif(of_time.reason, of_count.reason)), '') as reason
from entries e
left join corrections of_count using (run_id, tres)
left join (from corrections where tres is null) of_time using (run_id)
