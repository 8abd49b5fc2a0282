/*
summary = "The typed entries of a GRES add up to more than its total."
severity = "error"
needs = ["AllocTRES"]
why = "`gres/gpu` is the total and each `gres/gpu:TYPE` a part of it. Reports by type and in total will disagree."
exceptions = "The parts can be less than the total, and the total can be absent."
remedy = "Bill the sum of the typed entries. Slurm 23.02.4 to 23.11.4 do this to jobs on typed and untyped nodes: upgrade."
*/
with totals as (
    select set_id, name, sum(count) filter (type is not null) as typed, max(count) filter (type is null) as untyped
    from tres_entries where starts_with(name, 'gres/') group by set_id, name having typed > untyped + sum(rounding)
)
select run_id, step, field as rule, name as tres, typed as expected, 'the typed entries' as expected_from,
    untyped as actual,
    format('{} of {} has {}={}, but its typed entries add up to {}', field, record_name(step), name, untyped,
        typed) as message
from tres_fields join totals using (set_id)
