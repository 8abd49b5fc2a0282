/*
summary = "A job is booked with a GPU type, or a type of another GRES, that its nodes lack."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "NodeList", "scontrol nodes"]
why = """
Reports and limits by type count the wrong hardware. When AccountingStorageTRES has only typed entries, Slurm books a \
GPU without a type to one of them."""
exceptions = """
MPS and shards take the type of their GPU. A description that is newer than the job, or undated, gives a warning."""
remedy = "Track the untyped GRES as well as each type, and give every GPU a Type in gres.conf."
*/
with strangers as (
    from placed_counts c
    where type is not null and capacity = 0
        -- Nodes without any of the GRES are job-exceeds-nodes.
        and exists (from list_capacity l where l.snapshot = c.snapshot and l.node_set = c.node_set and l.tres = c.name)
        and not (is_device(name) and exists (
            from list_capacity l
            where l.snapshot = c.snapshot and l.node_set = c.node_set and l.tres = 'gres/gpu:' || c.type))
)
select run_id, if(hosts = 1, node_list, null) as node, tres, 0 as expected, e.source as expected_from, count as actual,
    e.severity, 'A job is booked with ' || tres || ' on nodes that have none' as cause,
    format('the job holds {}={}, and its nodes have no {} of that type{}', tres, count, name, caveat) as message
from strangers join placed_runs using (snapshot, node_set, alloc_set) join snapshots e using (snapshot)
join job_rows using (run)
