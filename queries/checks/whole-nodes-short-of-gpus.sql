/*
summary = "A job that holds whole nodes, typed and untyped, is recorded with fewer GPUs than they have."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "NodeList", "SubmitLine", "scontrol nodes"]
why = """
--exclusive gives a job every GPU of its nodes. It can hold more than it asked for and its steps used, so only the \
nodes' description shows that the total has left the typed nodes out."""
exceptions = """
Only a job on several nodes is judged that has all their CPUs, and exactly the GPUs of those without a type. One \
that has less of a type than its nodes is not, since Flags=explicit in gres.conf does that. A description \
that is newer than the job, or undated, gives a warning."""
remedy = "Bill from the ledger. Compare with `scontrol -dd show job` while such a job runs."
*/
with untyped_capacity as (
    select snapshot, node_set, sum(if(tres_type(tres) is null, capacity, -capacity)) as untyped
    from list_capacity where tres_name(tres) = 'gres/gpu' group by all
), short_allocations as materialized (
    select snapshot, node_set, alloc_set, gpus.count, gpus.capacity
    from placed_counts gpus join placed_counts cpus using (snapshot, node_set, alloc_set)
    join untyped_capacity using (snapshot, node_set)
    where gpus.tres = 'gres/gpu' and gpus.count = untyped and gpus.count < gpus.capacity
        and cpus.tres = 'cpu' and cpus.count = cpus.capacity
)
select run_id, 'gres/gpu' as tres, capacity as expected, e.source as expected_from, count as actual, e.severity,
    format('the job holds its {} nodes whole, with {} GPUs, but AllocTRES has {}{}', hosts, capacity::varchar,
        count, caveat) as message
from short_allocations join placed_runs using (snapshot, node_set, alloc_set) join snapshots e using (snapshot)
join job_rows using (run)
where hosts > 1 and run in (from whole_node_runs)
