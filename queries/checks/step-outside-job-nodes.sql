/*
summary = "A step ran on a node that is not one of its job's."
severity = "error"
needs = ["NodeList", "steps"]
why = """
Either the job's node list is incomplete, and it is charged for too little, or the step is tied to the wrong job."""
exceptions = "Steps that started after a resize. A NodeList that `allocation-overwritten` shows to be wrong."
remedy = "Compare with the controller's log for the job."
*/
with pairs as (
    select distinct node_set, job_node_set from job_steps where sets_differ(node_set, job_node_set)
), doubted_pairs as (
    -- Most are of a batch step, on the job's first node.
    select p.* from pairs p join node_sets step using (node_set) join node_sets job on job.node_set = job_node_set
    where step.hosts > 1 or step.first_node <> job.first_node
), job_lists as (
    select distinct job_node_set as node_set from doubted_pairs
), unmatched as (
    -- Only a list with a range that no single range of the job holds is spelt out.
    select distinct node_set, job_node_set from ranges_of('doubted_pairs') s
    anti join ranges_of('job_lists') j on j.node_set = job_node_set and j.prefix = s.prefix and j.digits = s.digits
        and j.suffix = s.suffix and j.low <= s.low and s.high <= j.high
), unmatched_job_lists as (
    select distinct job_node_set as node_set from unmatched
), strays as (
    select s.node_set, job_node_set, min(s.node) as node
    from hosts_of('unmatched') s
    anti join hosts_of('unmatched_job_lists') j on j.node_set = job_node_set and j.node = s.node
    group by all
)
select run_id, step, node, job_node_list as expected, 'NodeList of the job' as expected_from, node_list as actual,
    format('{} ran on {}, which is not among the job''s nodes', record_name(step), node) as message
from job_steps join strays using (node_set, job_node_set) anti join overwritten_by_next using (run)
where not is_after_resize
