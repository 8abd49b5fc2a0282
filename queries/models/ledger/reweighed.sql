/*
row = """
The billing count for a run's `corrected_tres`, of a table that also has `run_id`, `cluster`, `partition`, \
`start_time`, `held_until` and `recorded_tres`. `fits_record` if the same weights give the recorded count from the recorded \
TRES. Without a description, a billing count that equals the CPUs is taken to follow them."""
kind = "macro"
parameters = ["allocations_table"]
*/
with described as (
    select a.*, snapshot, doubt is not null as is_doubtful,
        coalesce(held_until > changes_after, false) as outlasts_weights
    from query_table(allocations_table) a asof join snapshot_rows s
        on coalesce(a.cluster, '') = coalesce(s.cluster, '') and coalesce(start_time, 'infinity') >= since
    left join weight_changes using (snapshot, "partition")
), entries as (
    select snapshot, "partition", {run_id: run_id, side: side} as allocation,
        unnest(map_entries(if(side = 'recorded', recorded_tres, corrected_tres))) as entry
    from described, (values ('recorded'), ('corrected')) sides(side)
), counts as (
    select * exclude (entry), lower(entry.key) as tres, entry.value as count, 0 as rounding from entries
), by_formula as (
    select run_id, max(high) filter (allocation.side = 'corrected') as weighted,
        bool_or(allocation.side = 'recorded' and coalesce(recorded_tres['billing'], 0) between low and high)
            as fits_record
    from billing_of('counts') join described on run_id = allocation.run_id
    group by run_id, formula
    qualify fits_record or not bool_or(fits_record) over (partition by run_id)
), weighed as (
    select run_id, if(min(weighted) = max(weighted), try_cast(max(weighted) as bigint), null) as weighted,
        bool_or(fits_record) as fits_record
    from by_formula group by run_id
), with_defaults as (
    -- A run that went through a change of the weights can have been billed by the new ones.
    select run_id, if(outlasts_weights and not fits_record, null, weighted) as weighted, fits_record,
        true as has_weights, is_doubtful
    from weighed join described using (run_id)
    union all
    select run_id, corrected_tres['cpu'], true, false, true
    from query_table(allocations_table) anti join weighed using (run_id)
    where recorded_tres['billing'] = recorded_tres['cpu']
)
from with_defaults
