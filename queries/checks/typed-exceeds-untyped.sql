/*
summary = "The typed entries of a GRES add up to more than its total."
severity = "error"
doubts = "count"
needs = ["AllocTRES"]
why = "`gres/gpu` is the total and each `gres/gpu:TYPE` a part of it. Reports by type and in total will disagree."
exceptions = "The parts can be less than the total, and the total can be absent."
remedy = "The ledger weighs the job's records against each other; `tresaudit show` gives its verdict."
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
