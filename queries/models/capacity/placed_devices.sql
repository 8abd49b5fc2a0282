/*
row = "A distinct allocation's count of one kind of device, beside what its nodes have."
*/
from placed_counts
-- A job that is too large by itself is job-exceeds-nodes, and no fault of its neighbours.
where is_device(name) and count <= capacity
-- A type says no more than the total unless the nodes have other types too.
qualify type is null or capacity < max(capacity) over (partition by snapshot, node_set, alloc_set, name)
