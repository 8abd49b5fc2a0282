/*
summary = "A node's jobs together hold more GPUs, MPS or shards than it has."
severity = "error"
needs = ["AllocTRES", "NodeList", "Start", "nodes"]
blames_neighbours = true
why = """
Slurm never shares these out twice, so a record is wrong, most often a runaway that has ended long ago. The finding is \
on the oldest open record involved, else on the job whose start exceeds the capacity. On a node with several types of \
GPU, each type is counted too."""
exceptions = """
Of a job on several nodes only what the records prove is counted: its batch step, what does not fit on its other \
nodes, and one on each node if it asked for that many. An open job counts until it was last read. A description that \
is newer than the job, or undated, gives a warning."""
remedy = "Run `sacctmgr show runawayjobs`. If the jobs have all ended, compare their times with the node's slurmd log."
*/
with blamed as (
    select x.* exclude (run, snapshot), x.snapshot as excess_snapshot, o.run is not null as is_open,
        coalesce(o.run, x.run) as run, coalesce(o.snapshot, x.snapshot) as snapshot
    from node_excesses x left join (from crowded_holdings where is_open) o
        on coalesce(o.cluster, '') = coalesce(x.cluster, '') and o.node = x.node and o.tres = x.tres
        and o.first <= moment and moment < o.last
    qualify row_number() over (partition by x.run, x.node, x.tres, moment order by o.first, o.submit_order) = 1
), first_excesses as (
    select *, sum((in_use - capacity) * (seconds_between(moment, next_moment) / 3600)) over alike as hours_at_stake
    from blamed window alike as (partition by run, node, tres)
    qualify row_number() over (alike order by moment) = 1
)
select run_id, node, tres, 'at most ' || capacity as expected, later.source as expected_from, in_use as actual,
    moment as occurred_at, hours_at_stake,
    if('warning' in (own.severity, later.severity), 'warning', 'error') as severity,
    if(is_open, 'A job that is still open holds ' || tres || ' that later jobs were given',
        'Jobs together hold more ' || tres || ' than their node has') as cause,
    format('at {} UTC the jobs on {} hold at least {} of {}, and it has {}{}', strftime(moment, '%Y-%m-%d %H:%M:%S'),
        node, in_use::varchar, tres, capacity, greatest(own.caveat, later.caveat)) as message,
    if(is_open, 'end', null) as doubts, 'the start of the next job on its devices' as witness, moment as witness_time
from first_excesses join snapshots own using (snapshot) join snapshots later on later.snapshot = excess_snapshot
join job_rows using (run)
