/*
summary = "A job that ran has no AllocTRES."
severity = "error"
doubts = "allocation"
needs = ["AllocTRES"]
why = "It has nodes or steps, or it COMPLETED, but the record of its start was lost. It is charged nothing."
exceptions = """
Jobs that never started, burst-buffer jobs without nodes, and starts that are still on their way to slurmdbd."""
remedy = """
Look for an outage of slurmdbd, and for `MaxDBDMsgs` in slurmctld's log. The ledger estimates the counts from the \
request."""
*/
with unallocated as materialized (
    from job_rows where alloc_set in (select set_id from tres_sets where text = '')
)
select run_id, 'an allocation' as expected, 'the job ran' as expected_from, 'none' as actual,
    main_tres(req.gpus) as tres, main_hours(req.gpus, req.cpus, nullif(elapsed_s, 0)) as hours_at_stake,
    'the job ' || case
        when state = 'COMPLETED' then 'is COMPLETED' when node_list is not null then 'has nodes' else 'has steps'
    end || ', but its AllocTRES is empty' as message
from unallocated j left join tres_sets req on req.set_id = req_set
where has_settled(source, observed_at, coalesce(end_time, submit_time))
    and (state = 'COMPLETED' or node_list is not null and state is distinct from 'PENDING'
        or exists (from step_rows s where s.run = j.run and has_settled(s.source, s.observed_at, s.start_time)))
    and not coalesce(contains(req.text, 'bb/') and coalesce(req.nodes, 0) = 0, false)
