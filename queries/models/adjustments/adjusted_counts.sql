/*
row = """
A count that an `[[adjust]]` sets, or that follows from one: the only type of an adjusted total, or the total of \
an adjusted type. Both follow from the counts as the audit has corrected them. Null for one of several types that \
no longer add up to their total."""
kind = "view"
*/
with audited as (
    select run_id, map_from_entries(list({key: tres, value: corrected_count})) as changes
    from audited_corrections semi join adjusted_runs using (run_id)
    where tres is not null and corrected_count is not null group by run_id
), given as (
    select run_id, reason, count as corrected_count, with_counts(alloc_tres, changes) as held,
        coalesce(list_filter(map_keys(held), lambda key: lower(key) = lower(tres))[1], tres) as own_entry
    from adjusted_runs left join audited using (run_id) where tres is not null
    qualify row_number() over (partition by run_id, lower(tres) order by adjustment) = 1
), all_given as (
    select run_id, map_from_entries(list({key: own_entry, value: corrected_count})) as given_counts
    from given group by run_id
), only_types as (
    select run_id, reason,
        greatest(0, given.corrected_count - sum_of(given_counts, own_entry || ':*')) as corrected_count,
        own_entry || ':' || by_type(held, own_entry)[1].type as typed_entry
    from given join all_given using (run_id) where len(by_type(held, own_entry)) = 1 and typed_entry is not null
), types_off_total as (
    select run_id, reason, if(corrected_count = 0, 0, null) as corrected_count,
        unnest(list_filter(map_keys(held), lambda key: starts_with(key, own_entry || ':'))) as typed_entry
    from given join all_given using (run_id)
    where case
        when total_of(held, own_entry) = sum_of(held, own_entry || ':*')
            then given.corrected_count <> sum_of(with_counts(held, given_counts), own_entry || ':*')
        -- What the run held without a type can make up the rest.
        else given.corrected_count < sum_of(with_counts(held, given_counts), own_entry || ':*')
    end
), changed_types as (
    select run_id, min(reason) as reason, tres_name(own_entry) as total_entry,
        coalesce(total_of(any_value(held), total_entry), 0) as old_total,
        greatest(0, old_total - sum_of(any_value(held), total_entry || ':*')) as without_type,
        sum(corrected_count - coalesce(held[own_entry], 0)) as added
    from given where tres_type(own_entry) is not null group by run_id, total_entry
), totals as (
    -- A type that is raised first names what the run held without one.
    select *, greatest(0, old_total + added - least(without_type, greatest(0, added)))::bigint as corrected_count
    from changed_types
)
select distinct on (run_id, tres) run_id, tres, corrected_count, reason
from (
    select run_id, own_entry as tres, corrected_count, reason, 1 as precedence from given
    union all
    select run_id, typed_entry, corrected_count, reason, 2 from only_types
    union all
    select run_id, total_entry, corrected_count, reason, 2 from totals
    union all
    select run_id, typed_entry, corrected_count, reason, 3 from types_off_total
)
order by run_id, tres, precedence
