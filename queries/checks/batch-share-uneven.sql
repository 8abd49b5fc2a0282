/*
summary = "The batch step does not hold the job's count over its nodes, of a GRES that is the same on each."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "steps"]
starts_from = "spread_batch_steps"
why = """
MPS and shards are asked for per node, and so are GPUs with --gres or --gpus-per-node. The batch step holds one node's \
share: `--gres=mps:51 -N2` is 102 for the job and 51 for the batch step."""
exceptions = """
Whole nodes that differ in size. --tres-per-task can spread MPS and shards unevenly and may be in a script, so this is \
a warning unless the command line has the count per node. A share that no split allows is `batch-share-impossible`."""
remedy = """
The ledger weighs the job's records against each other; `tresaudit show` gives its verdict. Compare with `scontrol \
-dd show job` while such a job runs."""
*/
with shares as (
    select run, run_id, step, job.nodes, unnest([
        {tres: 'gres/gpu', total: job.gpus, share: batch.gpus, requested: req.gpus},
        {tres: 'gres/mps', total: job.mps, share: batch.mps, requested: req.mps},
        {tres: 'gres/shard', total: job.shards, share: batch.shards, requested: req.shards}
    ], recursive := true), req.nodes as requested_nodes
    from spread_batch_steps
    join tres_sets job on job.set_id = job_alloc_set join tres_sets batch on batch.set_id = alloc_set
    left join tres_sets req on req.set_id = job_req_set
    where job.gpus + job.mps + job.shards > 0 and job_state is distinct from 'RESIZING'
), uneven as (
    from shares where share between 1 and total - nodes + 1 and share::hugeint * nodes <> total
        and not coalesce(total::hugeint * requested_nodes > requested::hugeint * nodes, false)
)
select u.run_id, step, u.tres, round(total / u.nodes, 2)::varchar.regexp_replace('\.0$', '') as expected,
    'AllocTRES of the job' as expected_from, share as actual, if(a.run is null, 'warning', 'error') as severity,
    'The batch step does not hold its node''s share of ' || u.tres as cause,
    format('{} holds {} of the job''s {}={} on {} nodes', record_name(step), share, u.tres, total, u.nodes) as message,
    0 as hours_at_stake
from uneven u left join job_gres_asked a on a.run = u.run and a.tres = u.tres and per_node > 0 and a.asked = total
where a.run is not null or u.tres <> 'gres/gpu' and u.run not in (from jobs_with_option(['tres-per-task', 'exclusive']))
