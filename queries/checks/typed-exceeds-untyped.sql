/*
summary = "The typed entries of a GRES add up to more than its total."
severity = "error"
doubts = "count"
needs = ["AllocTRES"]
starts_from = "totals_below_types"
why = "`gres/gpu` is the total and each `gres/gpu:TYPE` a part of it. Reports by type and in total will disagree."
exceptions = """
The parts can be less than the total, and the total can be absent. `scontrol update` adds a new type to the request \
of a waiting job and keeps the old one; while such a job has no allocation, that is `info`. An extern step that \
keeps its total from before a repair."""
remedy = "The ledger weighs the job's records against each other; `tresaudit show` gives its verdict."
*/
with never_started as (
    select run_id from job_rows
    where alloc_set in (select set_id from tres_sets where text = '') and state in ('PENDING', 'CANCELLED')
)
select run_id, step, field as rule, name as tres, typed as expected, 'the typed entries' as expected_from,
    untyped as actual,
    if(field = 'ReqTRES' and run_id in (from never_started), 'info', 'error') as severity,
    format('{} of {} has {}={}, but its typed entries add up to {}', field, record_name(step), name, untyped,
        typed) as message
from tres_fields join totals_below_types using (set_id)
where not (step is not distinct from 'extern' and (run_id, name) in (
    select (run_id, tres) from outdated_externs join job_rows using (run)))
