/*
summary = "A batch step is not on exactly one node."
severity = "error"
needs = ["steps"]
why = "The batch script runs on one host. A record that says otherwise is damaged, or belongs to another step."
remedy = "Do not trust this step's counts. Look for the job in slurmdbd's log."
*/
select run_id, step, 'node' as tres, 1 as expected, 'a batch step has one host' as expected_from,
    list_filter([s.nodes, t.nodes, hosts], lambda count: count <> 1)[1] as actual,
    format('{} is recorded on {} nodes', record_name(step), actual) as message, 0 as hours_at_stake
from job_steps s left join tres_sets t on t.set_id = alloc_set left join node_sets using (node_set)
where step in ('batch', 'interactive') and (s.nodes <> 1 or t.nodes <> 1 or hosts <> 1)
