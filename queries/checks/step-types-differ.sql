/*
summary = "The typed entries of a step's GRES add up to less than its total, although its job's do not."
severity = "error"
needs = ["AllocTRES", "steps"]
why = "Every device of the job has a tracked type, so every device of its steps has one too."
exceptions = "A step without any typed entry, as for MPS in some releases. Parts above the total are `typed-exceeds-untyped`."
remedy = "Count the step by its total. Compare with `scontrol show step` for a like step."
*/
with sums as (
    select set_id, name, sum(count) filter (type is not null) as typed, max(count) filter (type is null) as total
    from tres_entries where is_device(name) group by set_id, name
), short as (
    select left_set, right_set, name, step.typed, step.total
    from step_pairs join sums job on job.set_id = left_set join sums step using (name)
    where step.set_id = right_set and job.typed = job.total and step.typed < step.total and step.total <= job.total
)
select run_id, step, name as tres, total as expected, 'the step''s total' as expected_from, typed as actual,
    format('{} has {}={}, but its typed entries add up to {}', record_name(step), name, total, typed::varchar) as message,
    0 as hours_at_stake
from job_steps join short on left_set = job_alloc_set and right_set = alloc_set
where step <> 'extern'
