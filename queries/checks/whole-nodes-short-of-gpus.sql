/*
summary = "A job that holds whole nodes, typed and untyped, is recorded with fewer GPUs than they have."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "NodeList", "scontrol nodes"]
rechecked = """
finding.run_id in (
    select run_id from job_rows left join (from mixed_runs where name = 'gres/gpu') using (run)
    where submit_line is not null or total is distinct from untyped or not may_undercount
        or run in (from runs_kept_from_a_type))"""
why = """
--exclusive gives a job every GPU of its nodes. It can hold more than it asked for and its steps used, so only the \
nodes' description shows that the total has left the typed nodes out."""
exceptions = """
Only a job on several nodes is judged that has all their usable CPUs, and exactly the GPUs of those without a type. \
Its command line or its partition must ask for whole nodes, or its records show more GPUs than it asked for. One that \
has less of a type than its nodes is passed, since Flags=explicit in gres.conf does that. A description that is newer \
than the job, or undated, gives a warning, also for a job that lacks a type altogether."""
remedy = "Bill from the ledger. Compare with `scontrol -dd show job` while such a job runs."
*/
select run_id, m.name as tres, m.capacity as expected, e.source as expected_from, total as actual, e.severity,
    format('the job holds its {} nodes whole, with {} GPUs, but AllocTRES has {}{}', hosts, m.capacity::varchar,
        total, caveat) as message
from mixed_runs m join placed_counts cpus using (snapshot, node_set, alloc_set)
join snapshots e using (snapshot) join job_rows using (run)
where m.name = 'gres/gpu' and total = untyped and cpus.tres = 'cpu'
    and cpus.count between cpus.usable and cpus.capacity and run in (from whole_node_runs)
