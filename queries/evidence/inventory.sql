-- How many nodes of each kind a node list has. The kind of a node that is not described is null.
create table list_kinds as
select snapshot, node_set, kind, count(*) as hosts, bool_and(coalesce(is_detailed, false)) as is_detailed
from (select distinct snapshot, node_set from described_runs) join node_hosts using (node_set) left join snapshot_nodes using (snapshot, node)
group by snapshot, node_set, kind;

-- Node lists of which every node is described. Those that are not detailed have only a number of GPUs.
create table described_lists as
select snapshot, node_set, sum(hosts)::bigint as hosts, bool_and(is_detailed) as is_detailed
from list_kinds group by snapshot, node_set having count(kind) = count(*);

create table list_capacity as
select snapshot, node_set, tres, sum(hosts * count::hugeint) as capacity
from list_kinds join kind_capacity using (kind) group by snapshot, node_set, tres;

create view node_capacity as select snapshot, node, tres, count as capacity from snapshot_nodes join kind_capacity using (kind);

-- A node list that is not as long as AllocTRES says is node-count-mismatch, or was overwritten by a resize.
create table placed_runs as
select run, snapshot, alloc_set, node_set, hosts, is_detailed
from described_runs join described_lists using (snapshot, node_set) join tres_sets on set_id = alloc_set
where coalesce(nodes, hosts) = hosts;

-- What each distinct allocation holds of its nodes, beside what they have.
create table placed_counts as
select p.*, c.tres, name, type, count, rounding, coalesce(capacity, 0) as capacity
from (select distinct snapshot, node_set, alloc_set, is_detailed from placed_runs) p
join tres_counts c on set_id = alloc_set
left join list_capacity l on l.snapshot = p.snapshot and l.node_set = p.node_set and l.tres = c.tres
where count > 0 and (c.tres = 'gres/gpu' or is_detailed and not is_usage(name) and (name in ('cpu', 'mem') or starts_with(name, 'gres/')));

-- The batch step's GRES are those of the job's first node, even when it runs on another.
create table batch_shares as
select p.*, s.alloc_set as batch_set, s.step, s.node_list as batch_node,
    split_part(regexp_replace(j.node_list, '\[(\d+)[^\]]*\]', '\1', 'g'), ',', 1) as first_node
from placed_runs p join step_rows s using (run) join job_rows j using (run)
where hosts > 1 and s.step in ('batch', 'interactive') and j.state is distinct from 'RESIZING'
    and s.node_set in (select node_set from node_sets where hosts = 1);

-- A reconfiguration weighs running jobs again, so one that ran through a change can have either count.
create view weighted_runs as
select * from described_runs semi join billing_formulas using (snapshot, "partition")
where not outlasts_snapshot and alloc_set in (select set_id from tres_sets where billing is not null);
