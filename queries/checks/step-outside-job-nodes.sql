/*
summary = "A step ran on a node that is not one of its job's."
severity = "error"
needs = ["NodeList", "steps"]
why = """
Either the job's node list is incomplete, and it is charged for too little, or the step is tied to the wrong job."""
exceptions = "Steps that started after a resize."
remedy = "Compare with the controller's log for the job."
*/
with pairs as (
    select distinct node_set, job_node_set from job_steps where sets_differ(node_set, job_node_set)
), unmatched as (
    -- Only a range that no single range of the job holds is spelt out.
    select p.* from pairs p join host_ranges s using (node_set)
    anti join host_ranges j on j.node_set = job_node_set and j.prefix = s.prefix and j.digits = s.digits
        and j.suffix = s.suffix
        and j.low <= s.low and s.high <= j.high
), step_hosts as (
    select node_set, job_node_set, node from (select distinct * from unmatched) join node_hosts using (node_set)
), strays as (
    select s.node_set, job_node_set, min(s.node) as node
    from step_hosts s anti join node_hosts j on j.node_set = job_node_set and j.node = s.node
    group by all
)
select run_id, step, node, job_node_list as expected, 'NodeList of the job' as expected_from, node_list as actual,
    format('{} ran on {}, which is not among the job''s nodes', record_name(step), node) as message
from job_steps join strays using (node_set, job_node_set) where not is_after_resize
