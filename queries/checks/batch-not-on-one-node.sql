/*
summary = "A batch step is not on exactly one node."
severity = "error"
needs = ["steps"]
why = "The batch script runs on one host. A record that says otherwise is damaged, or belongs to another step."
remedy = "Do not trust this step's counts. Look for the job in slurmdbd's log."
*/
with suspects as materialized (
    select run, step, nodes, alloc_set, node_set from step_rows
    where step in ('batch', 'interactive')
        and (nodes <> 1 or alloc_set in (select set_id from tres_sets where nodes <> 1)
        or node_set in (select node_set from node_sets where hosts <> 1))
)
select run_id, step, 'node' as tres, 1 as expected, 'a batch step has one host' as expected_from,
    list_filter([s.nodes, t.nodes, hosts], lambda count: count <> 1)[1] as actual,
    format('{} is recorded on {} nodes', record_name(step), actual) as message, 0 as hours_at_stake
from suspects s join (select run, run_id from runs) using (run)
left join tres_sets t on t.set_id = alloc_set left join node_sets using (node_set)
