/*
summary = "The record from before a resize has the nodes and the AllocTRES from after it."
severity = "error"
doubts = "allocation"
needs = ["State", "Eligible", "Start", "AllocTRES"]
starts_from = "overwritten_by_next"
why = """
If a job shrinks while slurmdbd is down, the start of its new record can arrive first, and is written over the old \
one. The time before the resize is then charged at the smaller size."""
exceptions = "A record whose count of nodes has been repaired."
remedy = """
The ledger takes the counts from the extern step, or else estimates them from the request and the steps. Where they \
are unknown, take the job's first nodes from the controller's log, and give the counts in an [[adjust]]."""
*/
with overwritten as (
    select run, least(elapsed_s, seconds_between(start_time, resized_at)) as held_s
    from overwritten_by_next join job_rows using (run) where not is_repaired
)
select run_id, 'the allocation before the resize' as expected, 'an Eligible after the Start' as expected_from,
    'the one after it' as actual, main_tres(runs.gpus) as tres,
    nullif(greatest(0, main_hours(req.gpus, req.cpus, held_s) - main_hours(runs.gpus, runs.cpus, held_s)), 0)
        as hours_at_stake,
    'the record from before the resize has been given the allocation from after it' as message
from overwritten join runs using (run) left join tres_sets req on req.set_id = req_set
