/*
row = "What the nodes of a list have together of one TRES."
*/
select snapshot, node_set, tres, sum(hosts * count::hugeint) as capacity
from list_kinds join kind_capacity using (kind) group by snapshot, node_set, tres
