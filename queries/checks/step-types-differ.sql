/*
summary = "The typed entries of a step's GRES add up to less than its total, although its job's do not."
severity = "error"
needs = ["AllocTRES", "steps"]
why = "Every device of the job has a tracked type, so every device of its steps has one too."
exceptions = """
A step without any typed entry, as for MPS in some releases. Parts above the total are `typed-exceeds-untyped`. \
Slurm 20.11 gives steps the last tracked type, whatever their nodes have, if the job names none. So steps that have \
a type where their job has none are one `info` for their cluster."""
remedy = "Count the step by its total. Compare with `scontrol show step` for a like step."
*/
with sums as (
    select set_id, name, typed, untyped as total from gres_sums where is_device(name)
), short as (
    select left_set, right_set, name, step.typed, step.total
    from step_pairs join sums job on job.set_id = left_set join sums step using (name)
    where step.set_id = right_set and job.typed = job.total and step.typed < step.total and step.total <= job.total
), typed_by_step_alone as (
    select left_set, right_set
    from step_pairs join sums job on job.set_id = left_set join sums step using (name)
    where step.set_id = right_set and name = 'gres/gpu' and job.typed is null and step.typed > 0
)
select run_id, step, name as tres, total as expected, 'the step''s total' as expected_from, typed as actual,
    format('{} has {}={}, but its typed entries add up to {}', record_name(step), name, total, typed::varchar)
        as message,
    0 as hours_at_stake
from job_steps join short on left_set = job_alloc_set and right_set = alloc_set
where step <> 'extern'
union all by name
select cluster, 'gres/gpu' as tres, 'step-only' as rule, 'no type' as expected, 'AllocTRES of the job' as expected_from,
    'a type' as actual, 'info' as severity, max(s.start_time) as occurred_at,
    'Steps have a GPU type that their job does not record' as cause,
    format('the steps of some jobs, {} in all, have a GPU type that their job lacks; either it was not yet tracked when '
        || 'the job started, or Slurm is 20.11, which records the last tracked type whatever the node has',
        count(distinct run)) as message
from step_rows s join job_rows j using (run)
semi join typed_by_step_alone on left_set = j.alloc_set and right_set = s.alloc_set
where selected group by cluster
