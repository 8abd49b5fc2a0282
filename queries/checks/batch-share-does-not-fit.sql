/*
summary = "A job holds more beyond its batch step than fits on its other nodes, or more in it than fits on one."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "NodeList", "steps", "nodes"]
why = """
The batch step holds the first node's share, and the rest of the job is on the other nodes. If either part does not \
fit, the job's total or the step's share is wrong."""
exceptions = """
Only CPUs, memory, GPUs, MPS and shards are compared, since the batch step leaves other GRES out. Where the script \
ran on another node than the first, the share may be that of either. The step has fewer CPUs where it counts cores \
and the job counts threads, and under --core-spec or --thread-spec. Those may be in a script, so it is `info` if the \
requested CPUs do fit. A description that is newer than the job, or undated, gives a warning."""
remedy = "Compare with `scontrol -dd show job` while such a job runs, or run `tresaudit probe` on its nodes."
*/
with shares as (
    select b.*, c.tres, c.count as total, s.count as share, c.capacity, c.rounding + s.rounding as rounding,
        least(coalesce(batch.capacity, 0), coalesce(first.capacity, 0)) as smaller,
        greatest(coalesce(batch.capacity, 0), coalesce(first.capacity, 0)) as larger
    from (select distinct snapshot, node_set, alloc_set, batch_set, batch_node, first_node from batch_shares) b
    join placed_counts c using (snapshot, node_set, alloc_set)
    join tres_counts s on s.set_id = batch_set and s.tres = c.tres
    left join node_capacity batch on batch.snapshot = b.snapshot and batch.node = batch_node and batch.tres = c.tres
    left join node_capacity first on first.snapshot = b.snapshot and first.node = first_node and first.tres = c.tres
    where (c.tres in ('cpu', 'mem') or is_device(c.tres)) and c.count <= c.capacity and s.count between 1 and c.count
), misfits as (
    select *, capacity - smaller as elsewhere, total - elsewhere as at_least,
        tres = 'cpu' and share < at_least as is_short_of_cpus
    from shares where share + rounding < at_least or share - rounding > larger
)
select run_id, step, tres, if(share > larger, 'at most ' || larger, 'at least ' || at_least) as expected,
    e.source as expected_from, share as actual,
    if(is_short_of_cpus and share + elsewhere >= coalesce(req.cpus, 0), 'info', e.severity) as severity,
    greatest(share - larger, at_least - share) * (elapsed_s / 3600) as hours_at_stake,
    if(share > larger, 'The batch step holds more ' || tres || ' than its node has',
        'A job holds more ' || tres || ' beyond its batch step than fits on its other nodes') as cause,
    if(share > larger, format('{} holds {}={}, and its node has {}', record_name(step), tres, share, larger),
        format('the job holds {}={} and {} {}, but its other nodes have only {}',
            tres, total, record_name(step), share, elsewhere::varchar)) || caveat as message
from misfits join batch_shares using (snapshot, node_set, alloc_set, batch_set, batch_node, first_node)
join snapshots e using (snapshot) join job_rows using (run) left join tres_sets req on req.set_id = req_set
where not (is_short_of_cpus and (
    may_be_threads_of(share, at_least, larger) or run in (from jobs_with_option(['core-spec', 'thread-spec']))))
