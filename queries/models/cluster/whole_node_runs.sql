/*
row = """
A run on described nodes that asked for them whole or whose partition gives them so, and that was not kept from any \
type of GPU."""
kind = "view"
*/
with by_their_records as (
    -- --exclusive can be in a script. These have every CPU, and more GPUs than their request or their total explains.
    select run from mixed_runs m join job_rows j using (run)
    join list_capacity cpus on cpus.snapshot = m.snapshot and cpus.node_set = m.node_set and cpus.tres = 'cpu'
    join tres_sets alloc on alloc.set_id = m.alloc_set join tres_sets req on req.set_id = req_set
    left join (select run, gpus from step_rows join tres_sets on set_id = alloc_set
        where step = 'batch' and run in (select run from mixed_runs)) batch using (run)
    where name = 'gres/gpu' and may_undercount and total = untyped
        and alloc.cpus between cpus.usable and cpus.capacity and (
            total > ceil(req.gpus / req.nodes) * hosts
            or typed >= total and typed = m.capacity - untyped
            or batch.gpus >= total and total >= req.gpus and batch.gpus > ceil(req.gpus / req.nodes))
), by_their_partition as (
    select run from run_settings where whole_nodes and run in (select run from mixed_runs where may_undercount)
), on_changed_nodes as (
    -- No release of Slurm would have recorded this total, so the nodes had other GPUs than a later description shows.
    select run from mixed_runs where name = 'gres/gpu' and severity = 'warning' and total not in (untyped, capacity)
)
select run from (from jobs_with_option(['exclusive']) union from by_their_records union from by_their_partition)
semi join placed_runs using (run) anti join runs_kept_from_a_type using (run) anti join on_changed_nodes using (run)
