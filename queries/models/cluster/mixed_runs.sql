/*
row = """
A run on the nodes of one of `mixed_lists`, with its recorded `total` and `typed` sum of that GRES. `may_undercount` \
unless the description is of a release that counts such a job rightly."""
*/
select run, p.snapshot, node_set, p.alloc_set, hosts, name, m.untyped, capacity, g.untyped as total,
    coalesce(typed, 0) as typed, severity, slurm_version, may_undercount
from mixed_lists m join placed_runs p using (snapshot, node_set)
join (select *, set_id as alloc_set from gres_sums) g using (alloc_set, name)
join snapshots using (snapshot) join snapshot_settings using (snapshot)
where hosts > 1
