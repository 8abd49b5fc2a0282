/*
row = "What a distinct allocation holds of one TRES on its nodes, beside what they have."
*/
with node_counts as materialized (
    from tres_counts where count > 0 and (name in ('cpu', 'mem') or starts_with(name, 'gres/')) and not is_usage(name)
)
select p.*, c.tres, name, type, count, rounding, coalesce(capacity, 0) as capacity, usable
from (select distinct snapshot, node_set, alloc_set, is_detailed from placed_runs) p
join node_counts c on set_id = alloc_set
left join list_capacity l on l.snapshot = p.snapshot and l.node_set = p.node_set and l.tres = c.tres
where is_detailed or c.tres = 'gres/gpu'
