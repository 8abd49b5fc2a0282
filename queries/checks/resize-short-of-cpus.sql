/*
summary = "A job that gave up whole nodes has lost their specialized cores too, which it never held."
severity = "error"
doubts = "count"
needs = ["State", "AllocTRES", "NodeList", "scontrol nodes"]
why = "Slurm takes all of a released node's CPUs from the job's count, so the nodes that it keeps are charged too little."
exceptions = """
Only a job is judged that had exactly the usable CPUs of its nodes before the resize, and is left with exactly that \
shortfall. Cores that the job itself specialized are not known. A description that is newer than the job, or undated, \
gives a warning."""
remedy = "The ledger has the usable CPUs of the nodes that the job kept."
*/
with specialized as (
    from list_capacity where tres = 'cpu' and usable < capacity
), held_whole as materialized (
    select r.*, capacity, usable from runs r join placed_runs p using (run)
    join specialized s on s.snapshot = p.snapshot and s.node_set = p.node_set
    where state = 'RESIZING' and r.cpus = usable
), shrunk as (
    select distinct later.run, later.run_id, p.snapshot, kept.usable, coalesce(alloc.cpus, 0) as recorded
    from held_whole first
    join job_rows later on later.job_id = first.job_id and later.cluster is not distinct from first.cluster
        and later.submit_time >= first.end_time and later."user" is not distinct from first."user"
    -- It may have shrunk several times. Once it has ended, its id can come round again.
    anti join job_rows ended on ended.job_id = later.job_id and ended.cluster is not distinct from later.cluster
        and ended.state <> 'RESIZING' and ended.submit_time > first.submit_time and ended.submit_time < later.submit_time
    join placed_runs p on p.run = later.run join tres_sets alloc on alloc.set_id = p.alloc_set
    join list_capacity kept on kept.snapshot = p.snapshot and kept.node_set = p.node_set and kept.tres = 'cpu'
    where recorded < kept.usable and recorded = greatest(0, first.usable - (first.capacity - kept.capacity))
)
select run_id, 'cpu' as tres, usable as expected, source as expected_from, recorded as actual, severity,
    format('the job kept whole nodes with {} usable CPUs, but AllocTRES has {}{}', usable::varchar, recorded, caveat)
        as message,
    'the nodes that it kept' as witness, usable::bigint as witness_count
from shrunk join snapshots using (snapshot)
