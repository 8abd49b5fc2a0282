/*
summary = "The batch step does not hold what the controller gave the job on the batch host."
severity = "error"
needs = ["AllocTRES", "steps", "shown jobs"]
rechecked = "exists (from shown_records s where s.run_id = finding.run_id and has_shares)"
why = """
The batch step holds the batch host's `GRES=` of `scontrol -dd show job`, even where the nodes' shares differ. Slurm \
records the first node's share, which is wrong if the script ran on another."""
exceptions = """
A finished job's empty `GRES=` is no evidence. A GRES or type that the job's record lacks is not compared."""
remedy = "Do not take a node's use from this batch step. The job's own charge is not affected."
*/
select r.run_id, step, job.tres, coalesce(shown.count, 0) as expected,
    'GRES= of the batch host in scontrol' as expected_from,
    coalesce(batch.count, 0) as actual, format('The batch step does not hold its host''s {}', job.name) as cause,
    format('the batch step has {}={}, but the controller shows {} on the batch host', job.tres, actual,
        expected) as message,
    0 as hours_at_stake
from shown_records r join step_rows s using (run) join tres_sets own on own.set_id = s.alloc_set
join tres_entries job on job.set_id = r.alloc_set
left join shown_counts shown on shown.run = r.run and field = 'batch' and shown.tres = job.tres
left join tres_counts batch on batch.set_id = s.alloc_set and batch.tres = job.tres
where step = 'batch' and own.text <> '' and is_device(job.name) and expected <> actual
    and r.run in (select run from shown_counts where field = 'batch')
qualify job.type is null or not bool_or(job.type is null) over (partition by r.run, job.name)
