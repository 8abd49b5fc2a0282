/*
summary = "The node count in AllocTRES, NNodes and NodeList disagree."
severity = "error"
needs = ["AllocTRES"]
why = """
They are three records of one fact. Slurm 26.05 overwrites the AllocTRES from before a resize, and leaves the other \
two."""
exceptions = """
Jobs that have not started. An external launcher's step, as of mpirun, which is a copy of its job's AllocTRES \
whatever nodes it spans. The extern step of a resized job. A NodeList that `allocation-overwritten` shows to be wrong."""
remedy = "Trust NodeList, and take the other counts from the extern step if there is one."
*/
with mismatches as materialized (
    select run, step, r.nodes, t.nodes as in_tres, hosts, t.billing
    from (
        select run, null as step, nodes, node_set, alloc_set from job_rows
        union all
        select run, step, nodes, node_set, alloc_set from step_rows
    ) r join tres_sets t on t.set_id = alloc_set left join node_sets using (node_set)
    where t.text <> '' and (t.nodes <> r.nodes or t.nodes <> hosts or r.nodes <> hosts)
), launcher_steps as (
    -- No other numbered step has billing.
    select run, step from mismatches where billing is not null
    union
    select run, step from record_options where option = 'external-launcher'
)
select run_id, step, 'node' as tres, coalesce(hosts, m.nodes) as expected,
    if(hosts is null, 'NNodes', 'NodeList') as expected_from, if(in_tres <> expected, in_tres, m.nodes) as actual,
    if(j.state = 'RESIZING', overwritten_by_resize(), 'Node counts disagree') as cause,
    record_name(step) || ' has ' || concat_ws(
        ', ', 'node=' || in_tres || ' in AllocTRES', 'NNodes=' || m.nodes, hosts || ' in NodeList') as message,
    if(step is null, 'count', null) as doubts, expected_from as witness, expected as witness_count
from mismatches m join job_rows j using (run) left join tres_sets job on job.set_id = j.alloc_set
where not is_placeholder and case
    when step is null then j.state is distinct from 'PENDING' and run not in (select run from overwritten_by_next)
    when step in ('batch', 'interactive') then false
    when step = 'extern' then j.state is distinct from 'RESIZING'
    when m.nodes <> hosts then true
    when exists (from launcher_steps l where l.run = m.run and l.step = m.step)
        then in_tres <> job.nodes and j.state is distinct from 'RESIZING'
    else true
end
