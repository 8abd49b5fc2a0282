/*
row = "What a record that the resize left alone says of a count of such a run."
*/
with counts as (
    -- A GRES's only type follows its total.
    select own.run, own.tres, own.job, own.extern, own.rounding,
        coalesce(own.request, total.request) as request, coalesce(own.steps, total.steps) as steps
    from (from flagged_counts semi join overwritten_runs using (run)) own
    left join flagged_counts total on (total.run, total.tres, total.job) = (own.run, own.name, own.job)
        and (own.run, own.name) not in (select (run, name) from flagged_counts where type is not null and job is null)
    where own.tres <> 'billing'
), claims as (
    select run, tres, job, rounding, unnest([
        {witness: 'the extern step', says: extern, is_exact: true},
        {witness: 'ReqTRES', says: request, is_exact: false},
        {witness: 'a numbered step', says: steps, is_exact: false}
    ], recursive := true)
    from counts
), credible as (
    -- Every node that the job gave up had CPUs and memory, but need not have had a GRES.
    from claims
    where says > coalesce(job, 0) or says > 0 and is_exact or says = job and tres not in ('cpu', 'mem', 'node')
), nodes_by_cpus as (
    -- The request's count of nodes is overwritten too.
    select run, 'node' as tres, 'the share of its CPUs' as witness, false as is_exact, 0 as rounding,
        ceil(max(node.job * cpu.says / cpu.job))::bigint as says
    from (from credible where tres = 'cpu' and job > 0) cpu join (from counts where tres = 'node') node using (run)
    where run not in (select run from credible where tres = 'node') and node.job > 0
    group by run
)
select run, tres, witness, says, says as low, is_exact, rounding
from (from credible union all by name from nodes_by_cpus)
