/*
row = "The least that a run must have held of a device on one of its nodes."
*/
with shares as (
    select s.run, s.snapshot, cluster, submit_order, first, last, is_open, node, tres, n.capacity, first_node, share,
        (job.count - coalesce(share, 0)) - (job.capacity - coalesce(first_capacity, 0) - n.capacity)
            as fits_nowhere_else,
        type is null and job.count >= hosts
            and (tres <> 'gres/gpu' or coalesce(req.gpus >= hosts, false)) as has_one_on_each
    from device_spans s join placed_devices job using (snapshot, node_set, alloc_set) join node_hosts using (node_set)
    join node_capacity n using (snapshot, node, tres) left join first_node_shares using (run, tres)
    left join tres_sets req on req.set_id = req_set
)
select * exclude (first_node, share, fits_nowhere_else, has_one_on_each),
    if(node = first_node, share, greatest(fits_nowhere_else, has_one_on_each::int))::bigint as held
from shares where held > 0
