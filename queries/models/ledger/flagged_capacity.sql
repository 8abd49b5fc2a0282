/*
row = """
What the nodes of a flagged run have of one TRES. `is_held_whole` if the job asked for whole nodes and has all \
their CPUs, which gives it all their GPUs."""
*/
with placed as (
    select run, snapshot, p.node_set, cpus, doubt is not null as is_doubtful
    from placed_runs p join flagged_runs using (run) join snapshot_rows using (snapshot)
    anti join overwritten_runs using (run)
), counts as (
    select run, tres, cpus, is_doubtful, capacity::bigint as capacity, usable
    from placed join list_capacity using (snapshot, node_set)
    union all by name
    -- A type that the run's record has and its nodes lack.
    select run, tres, cpus, is_doubtful, 0 as capacity from open_findings join placed using (run)
    where check_id = 'gres-type-not-on-nodes'
)
select run, tres, max(capacity) as capacity, any_value(is_doubtful) as is_doubtful,
    tres_name(tres) = 'gres/gpu'
        and run in (select run from counts where tres = 'cpu' and cpus between usable and capacity)
        and run in (from whole_node_runs) as is_held_whole
from counts group by run, tres
