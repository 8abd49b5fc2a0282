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
Of a job on several nodes only what the records prove is counted: its batch step, what does not fit on its other nodes, \
and one on each node if it asked for that many. An open job counts until it was last read. A description that is newer \
than the job, or undated, gives a warning."""
remedy = "Run `sacctmgr show runawayjobs`. If the jobs have all ended, compare their times with the node's slurmd log."
*/
with spans as (
    -- Slurm 22.05 gives the record that a resize opens the first Start, and the time of the resize as Submit.
    select run, snapshot, cluster, p.alloc_set, p.node_set, req_set, hosts, coalesce(job_id_raw, seq) as turn,
        greatest(start_time, submit_time) as first, end_time is null and coalesce(state in ('RUNNING', 'SUSPENDED'), false) as is_open,
        coalesce(end_time, if(is_open, observed_at + to_seconds((j.source = 'file' and was_read)::int),
            start_time + to_seconds(elapsed_s))) as last
    from placed_runs p join job_rows j using (run)
    where start_time is not null and times_exact and state is distinct from 'REVOKED' and first < last
        and p.alloc_set in (select set_id from tres_sets where gpus > 0 or mps > 0 or shards > 0)
), devices as (
    -- A job that is too large by itself is job-exceeds-nodes, and no fault of its neighbours.
    from placed_counts where is_device(name) and count <= capacity
    qualify type is null or capacity < max(capacity) over (partition by snapshot, node_set, alloc_set, name)
), batches as (
    select b.run, tres, first_node, s.count as share, n.capacity as first_capacity
    from batch_shares b join devices c using (snapshot, node_set, alloc_set)
    join tres_counts s using (tres) join node_capacity n using (snapshot, tres)
    where s.set_id = batch_set and n.node = first_node and batch_node = first_node
        and s.count between greatest(1, c.count - c.capacity + n.capacity) and least(c.count, n.capacity)
    qualify row_number() over (partition by b.run, tres order by s.count) = 1
), holdings as (
    select s.run, s.snapshot, cluster, turn, first, last, is_open, node, tres, n.capacity,
        if(node = first_node, share, greatest(
            c.count - coalesce(share, 0) - (c.capacity - coalesce(first_capacity, 0) - n.capacity),
            (type is null and c.count >= hosts and (tres <> 'gres/gpu' or coalesce(req.gpus >= hosts, false)))::int))::bigint as held
    from spans s join devices c using (snapshot, node_set, alloc_set) join node_hosts using (node_set)
    join node_capacity n using (snapshot, node, tres) left join batches using (run, tres) left join tres_sets req on req.set_id = req_set
    where held > 0
), events as (
    select run, snapshot, cluster, node, tres, capacity, turn, if(sign > 0, first, last) as moment, sign * held as change
    from holdings, (values (-1), (1)) signs(sign)
), levels as (
    select *, sum(change) over so_far as in_use, lead(moment) over so_far as next_moment from events
    window so_far as (partition by cluster, node, tres order by moment, change > 0, turn, run rows unbounded preceding)
), excesses as (
    from levels
    where change > 0 and in_use > capacity and exists (from context_periods where moment between period_start and period_end)
    -- A type that exceeds along with its total is the same fault.
    qualify tres = tres_name(tres) or not bool_or(tres = tres_name(tres)) over (partition by run, node, tres_name(tres))
), blamed as (
    select x.* exclude (run, snapshot), coalesce(o.run, x.run) as run, coalesce(o.snapshot, x.snapshot) as snapshot, x.snapshot as excess_snapshot,
        o.run is not null as is_open
    from excesses x left join (from holdings where is_open) o
        on coalesce(o.cluster, '') = coalesce(x.cluster, '') and o.node = x.node and o.tres = x.tres
        and o.first <= moment and moment < o.last
    qualify row_number() over (partition by x.run, x.node, x.tres, moment order by o.first, o.turn) = 1
), firsts as (
    select *, sum((in_use - capacity) * (seconds_between(moment, next_moment) / 3600)) over alike as hours_at_stake
    from blamed window alike as (partition by run, node, tres)
    qualify row_number() over (alike order by moment) = 1
)
select run_id, node, tres, 'at most ' || capacity as expected, later.source as expected_from, in_use as actual,
    moment as occurred_at, hours_at_stake, greatest(own.severity, later.severity) as severity,
    if(is_open, 'A job that is still open holds ' || tres || ' that later jobs were given',
        'Jobs together hold more ' || tres || ' than their node has') as cause,
    format('at {} UTC the jobs on {} hold at least {} of {}, and it has {}{}', strftime(moment, '%Y-%m-%d %H:%M:%S'),
        node, in_use::varchar, tres, capacity, greatest(own.caveat, later.caveat)) as message
from firsts f join snapshots own using (snapshot) join snapshots later on later.snapshot = excess_snapshot join job_rows using (run)
