/*
row = "An allocation on described nodes."
*/
select run, snapshot, alloc_set, node_set, hosts, is_detailed
from described_runs join described_lists using (snapshot, node_set) join tres_sets on set_id = alloc_set
-- A node list of another length than AllocTRES says is node-count-mismatch.
where coalesce(nodes, hosts) = hosts
