/*
row = "The nodes of one kind in a node list. The kind of a node that is not described is null."
*/
with lists as (select distinct snapshot, node_set from described_runs)
select snapshot, node_set, kind, count(*) as hosts, bool_and(coalesce(is_detailed, false)) as is_detailed
from hosts_of('lists') left join snapshot_nodes using (snapshot, node)
group by snapshot, node_set, kind
