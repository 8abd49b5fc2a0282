/*
summary = "The node count in AllocTRES, NNodes and NodeList disagree."
severity = "error"
needs = ["AllocTRES"]
why = """
They are three records of one fact. Slurm 26.05 overwrites the AllocTRES from before a resize, and leaves the other two."""
exceptions = """
Jobs that have not started. An external launcher's step, which is a copy of its job's AllocTRES whatever nodes it \
spans. The extern step of a resized job."""
remedy = "Trust NodeList, and take the other counts from the extern step if there is one."
*/
with records as (
    select run_id, null as step, state as job_state, nodes, node_set, alloc_set from job_rows where state is distinct from 'PENDING'
    union all
    select run_id, step, job_state, nodes, node_set, alloc_set from job_steps
    where step not in ('batch', 'interactive') and not (step = 'extern' and job_state is not distinct from 'RESIZING')
        and not (is_numbered(step) and alloc_set = job_alloc_set and coalesce(contains(submit_line, '--external-l'), true)
            and alloc_set in (select set_id from tres_sets where billing is not null))
)
select run_id, step, 'node' as tres, coalesce(hosts, r.nodes) as expected, if(hosts is null, 'NNodes', 'NodeList') as expected_from,
    if(t.nodes <> expected, t.nodes, r.nodes) as actual,
    if(job_state = 'RESIZING', overwritten_by_resize(), 'Node counts disagree') as cause,
    record_name(step) || ' has ' || concat_ws(
        ', ', 'node=' || t.nodes || ' in AllocTRES', 'NNodes=' || r.nodes, hosts || ' in NodeList') as message
from records r join tres_sets t on t.set_id = alloc_set left join node_sets using (node_set)
where t.text <> '' and (t.nodes <> r.nodes or t.nodes <> hosts or r.nodes <> hosts)
