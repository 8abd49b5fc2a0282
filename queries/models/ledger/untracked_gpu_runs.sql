/*
row = "A run on nodes with GPUs of a cluster that tracks none. It may have held some, and no record would show it."
*/
with blind_snapshots as (
    select snapshot from tracked_tres group by snapshot having not bool_or(tres_name(tres) = 'gres/gpu')
)
select run from placed_runs join list_capacity using (snapshot, node_set) join tres_sets on set_id = alloc_set
where snapshot in (from blind_snapshots) and tres = 'gres/gpu' and capacity > 0 and gpus = 0
