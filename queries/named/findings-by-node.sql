/*
summary = "Open errors and warnings by node: the node that a finding names, else each node of its job, else none."
*/
with placed as (
    select f.cluster, f.run_id, severity, unnest(if(node is null and node_list is not null, hosts(node_list), [node])) as node
    from findings f left join jobs using (run_id) where status in ('new', 'known') and severity <> 'info'
)
select cluster, node, count(distinct run_id) as runs, count(*) filter (severity = 'error') as errors,
    count(*) filter (severity = 'warning') as warnings
from placed group by all order by errors desc, warnings desc, cluster, node
