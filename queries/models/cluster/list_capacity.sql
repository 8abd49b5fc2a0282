/*
row = "What the nodes of a list have together of one TRES. `usable` leaves out specialized cores."
*/
select snapshot, node_set, tres, sum(hosts * count::hugeint) as capacity, sum(hosts * usable::hugeint) as usable
from list_kinds join kind_capacity using (kind) group by snapshot, node_set, tres
