/*
row = """
An allocation, with what the slurm.conf that judges it allows. A partition's OverTimeLimit replaces the cluster's."""
kind = "view"
*/
select run, slurm_version, reserves_for_steps, stores_steps, is_linear, whole_nodes,
    coalesce(p.overtime_s, s.overtime_s) as overtime_s
from described_runs join snapshot_settings s using (snapshot)
left join partition_settings p using (snapshot, "partition")
