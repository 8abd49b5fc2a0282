/*
row = "What a run on several nodes holds of a device on its first, where its batch step proves it."
*/
select b.run, tres, first_node, batch.count as share, n.capacity as first_capacity
from batch_shares b join placed_devices job using (snapshot, node_set, alloc_set)
join tres_counts batch using (tres) join node_capacity n using (snapshot, tres)
where batch.set_id = batch_set and n.node = first_node and batch_node = first_node
    and batch.count between greatest(1, job.count - job.capacity + n.capacity) and least(job.count, n.capacity)
qualify row_number() over (partition by b.run, tres order by batch.count) = 1
