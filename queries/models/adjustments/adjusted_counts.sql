/*
row = """
A count that an `[[adjust]]` sets, or that follows from one: the only type of an adjusted total, or the total of \
an adjusted type."""
kind = "view"
*/
with given as (
    select run_id, reason, count as corrected_count, alloc_tres,
        coalesce(list_filter(map_keys(alloc_tres), lambda key: lower(key) = lower(tres))[1], tres) as own_entry
    from adjusted_runs where tres is not null
    qualify row_number() over (partition by run_id, lower(tres) order by adjustment) = 1
), only_types as (
    select run_id, reason, corrected_count,
        own_entry || ':' || by_type(alloc_tres, own_entry)[1].type as typed_entry
    from given where len(by_type(alloc_tres, own_entry)) = 1 and typed_entry is not null
), totals as (
    select run_id, min(reason) as reason, tres_name(own_entry) as total_entry,
        greatest(0, coalesce(total_of(any_value(alloc_tres), total_entry), 0)
            + sum(corrected_count - coalesce(alloc_tres[own_entry], 0)))::bigint as corrected_count
    from given where tres_type(own_entry) is not null group by run_id, total_entry
)
select distinct on (run_id, tres) run_id, tres, corrected_count, reason
from (
    select run_id, own_entry as tres, corrected_count, reason, 1 as precedence from given
    union all
    select run_id, typed_entry, corrected_count, reason, 2 from only_types
    union all
    select run_id, total_entry, corrected_count, reason, 2 from totals
)
order by run_id, tres, precedence
