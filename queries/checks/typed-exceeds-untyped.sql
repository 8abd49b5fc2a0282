/*
summary = "The typed entries of a GRES add up to more than its total."
severity = "error"
doubts = "count"
needs = ["AllocTRES"]
why = "`gres/gpu` is the total and each `gres/gpu:TYPE` a part of it. Reports by type and in total will disagree."
exceptions = "The parts can be less than the total, and the total can be absent."
remedy = "The ledger weighs the job's records against each other; `tresaudit show` gives its verdict."
*/
select run_id, step, field as rule, name as tres, typed as expected, 'the typed entries' as expected_from,
    untyped as actual,
    format('{} of {} has {}={}, but its typed entries add up to {}', field, record_name(step), name, untyped,
        typed) as message
from tres_fields join gres_sums using (set_id) where typed > untyped + rounding
