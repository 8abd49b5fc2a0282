/*
summary = "A job holds more than its nodes have."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "NodeList", "nodes"]
why = "The job is charged for CPUs, memory or GRES that it cannot have had, or its node list is incomplete."
exceptions = """
Hardware that has changed: a description that is newer than the job, or undated, gives a warning. A hostfile tells \
only the number of GPUs. A type that the nodes lack altogether is `gres-type-not-on-nodes`."""
remedy = "Compare with `scontrol show node`. If the nodes have changed, audit with a description from the job's time."
*/
with excess as (
    from placed_counts where count - rounding > capacity and (type is null or capacity > 0)
    -- A type that exceeds along with its total is the same fault.
    qualify type is null or not bool_or(type is null) over (partition by snapshot, node_set, alloc_set, name)
)
select run_id, if(hosts = 1, node_list, null) as node, tres, 'at most ' || capacity as expected,
    e.source as expected_from,
    count as actual, e.severity, (count - capacity) * (elapsed_s / 3600) as hours_at_stake,
    'A job holds more ' || tres || ' than its nodes have' as cause,
    format('the job holds {}={}, and its nodes have {}{}', tres, count, capacity::varchar, caveat) as message
from excess join placed_runs using (snapshot, node_set, alloc_set) join snapshots e using (snapshot)
join job_rows using (run)
