/*
summary = "The batch step of a job on several nodes holds a share that leaves too little for the others."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "steps"]
starts_from = "spread_batch_steps"
why = """
Every node of a job has at least one CPU, and at least one of a GPU, MPS or shard that was asked for. The batch step \
holds the first node's share, so that share is at least one and leaves one for each other node."""
exceptions = """
Shares need not be equal. A whole-node job can hold GPUs that it did not ask for, on only some of its nodes. A share \
above the job's total is `step-exceeds-job`. --gpus with --cpus-per-gpu can leave a node without a GPU, so it is \
`info` for a job that has the GPUs it requested and a multiple of them in CPUs, more than it requested."""
remedy = """
The ledger weighs the job's records against each other; `tresaudit show` gives its verdict. Compare with `scontrol \
-dd show job` while such a job runs."""
*/
with shares as (
    select distinct job_alloc_set, alloc_set, job_req_set from spread_batch_steps
), counts as (
    select shares.*, job.nodes as job_nodes,
        job.gpus = req.gpus and job.cpus > req.cpus and job.cpus % nullif(job.gpus, 0) = 0 as has_cpus_per_gpu,
        unnest([
            {tres: 'cpu', total: job.cpus, share: batch.cpus, asked: true},
            {tres: 'gres/gpu', total: job.gpus, share: batch.gpus, asked: req.gpus >= job.nodes},
            {tres: 'gres/mps', total: job.mps, share: batch.mps, asked: job.mps > 0},
            {tres: 'gres/shard', total: job.shards, share: batch.shards, asked: job.shards > 0}
        ], recursive := true)
    from shares join tres_sets job on job.set_id = job_alloc_set join tres_sets batch on batch.set_id = alloc_set
    left join tres_sets req on req.set_id = job_req_set
)
select run_id, step, tres, if(share = 0, 'at least 1', 'at most ' || total - job_nodes + 1) as expected,
    'AllocTRES of the job' as expected_from, share as actual,
    case
        when tres = 'gres/gpu' and has_cpus_per_gpu and spread.run is null then 'info'
        when share = 0 then 'warning'
        else 'error'
    end as severity,
    if(is_device(tres) and severity = 'error', booked_too_low(tres),
        'The batch step holds an impossible share of ' || tres) as cause,
    format('{} holds {} of the job''s {}={}, which is spread over {} nodes',
        record_name(step), share, tres, total, job_nodes) as message
from spread_batch_steps s join counts c
    on s.job_alloc_set = c.job_alloc_set and s.alloc_set = c.alloc_set
    and s.job_req_set is not distinct from c.job_req_set
left join jobs_with_option(['gres', 'gpus-per-node', 'gpus-per-socket', 'gpus-per-task']) spread using (run)
where asked and total > 0 and share <= total and share not between 1 and total - job_nodes + 1
