/*
row = "A field of a record that both sides have, with its two values, which differ."
*/
with on_both_sides as (
    from unequal_records where listed is not null and tables is not null
), sides as (
    select run_id, step, 'listed' as side, unnest(listed) from on_both_sides
    union all
    select run_id, step, 'tables', unnest(tables) from on_both_sides
), cells as (
    unpivot sides on columns(* exclude (run_id, step, side)) into name field value value
)
select run_id, step, field,
    max(value) filter (side = 'listed') as listed, max(value) filter (side = 'tables') as tables
from cells
where not (select is_saved from sacct_reading) or field in (from listed_fields)
group by run_id, step, field
having listed is distinct from tables
