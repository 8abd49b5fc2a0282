/*
row = "The least that a run must have held of a device on one of its nodes. `device_id` is a hash of where and what."
kind = "view"
*/
with run_devices as (
    select s.run, s.snapshot, node_set, cluster, submit_order, first, last, is_open, tres, first_node, share,
        (job.count - coalesce(share, 0)) - (job.capacity - coalesce(first_capacity, 0)) as beyond_all_nodes,
        type is null and job.count >= hosts
            and (tres <> 'gres/gpu' or coalesce(req.gpus >= hosts, false)) as has_one_on_each
    from device_spans s join placed_devices job using (snapshot, node_set, alloc_set)
    left join first_node_shares using (run, tres) left join tres_sets req on req.set_id = req_set
), shares as (
    select *, beyond_all_nodes + capacity as fits_nowhere_else
    from hosts_of('run_devices') join node_capacity using (snapshot, node, tres)
)
select run, snapshot, cluster, submit_order, first, last, is_open, node, tres, capacity,
    hash(cluster, node, tres) as device_id,
    if(node = first_node, share, greatest(fits_nowhere_else, has_one_on_each::int))::bigint as held
from shares where held > 0
