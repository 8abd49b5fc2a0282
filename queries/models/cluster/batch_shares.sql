/*
row = """
The batch step of an allocation on several described nodes. Its GRES are those of the job's first node, even when \
it runs on another."""
*/
select p.*, s.alloc_set as batch_set, s.step, s.node_list as batch_node, job_list.first_node
from placed_runs p join step_rows s using (run) join job_rows j using (run)
join node_sets job_list on job_list.node_set = p.node_set
where p.hosts > 1 and s.step in ('batch', 'interactive') and j.state is distinct from 'RESIZING'
    and s.node_set in (select node_set from node_sets where hosts = 1)
