/*
row = "A node list of which every node is described. One that is not detailed has only a number of GPUs."
*/
select snapshot, node_set, sum(hosts)::bigint as hosts, bool_and(is_detailed) as is_detailed
from list_kinds group by snapshot, node_set having count(kind) = count(*)
