/*
row = "A GRES or licence in which one of `request_pairs` differs."
*/
select d.*, req.nodes as requested_nodes, alloc.nodes as allocated_nodes,
    coalesce(alloc.cpus < req.cpus or alloc.nodes < req.nodes, false) as has_shrunk
from set_differences('request_pairs') d
join tres_sets req on req.set_id = left_set join tres_sets alloc on alloc.set_id = right_set
where contains(name, '/')
