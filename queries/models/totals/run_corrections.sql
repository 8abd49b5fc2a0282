/*
row = "A run that has corrections, with all of them together."
*/
select run_id,
    map_from_entries(list({key: tres, value: corrected_count} order by tres)
        filter (tres is not null and corrected_count is not null)) as corrected_counts,
    coalesce(list(tres order by tres) filter (tres is not null and basis = 'unknown'), []) as unknown_tres,
    any_value({start_time: start_time, end_time: end_time, elapsed_s: elapsed_s})
        filter (tres is null and basis <> 'unknown') as corrected_times,
    bool_or(tres is null and basis = 'unknown') as is_time_unknown,
    arg_max(basis, basis_rank(basis)) as basis,
    array_to_string(list_sort(list(distinct reason)), ' ') as reason
from corrections group by run_id
