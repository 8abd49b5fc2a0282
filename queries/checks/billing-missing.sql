/*
summary = "Billing is in ReqTRES but not in AllocTRES."
severity = "error"
needs = ["ReqTRES", "AllocTRES"]
why = "The job costs nothing in fair share or in billing limits. Slurm 26.05 does this to every heterogeneous job."
exceptions = """
A billing count of 0 is left out, so a job that asked for several partitions and ran in a free one is right. It is \
passed where its command line or other jobs show that; elsewhere a job that is not heterogeneous is a warning."""
remedy = "Bill from the partition's TRESBillingWeights; the requested count is an estimate of it."
*/
with billed as (
    select run_id, job_id, cluster, "partition", submit_line, req.billing as requested
    from job_rows join tres_sets req on req.set_id = req_set
    where alloc_set in (select set_id from tres_sets where billing is null and text <> '') and req.text <> ''
)
select run_id, 'billing' as tres, requested as expected, 'ReqTRES' as expected_from, 0 as actual,
    if(contains(job_id, '+'), 'error', 'warning') as severity,
    if(contains(job_id, '+'), 'Heterogeneous jobs are not billed', 'Billing is in ReqTRES but not in AllocTRES') as cause,
    format('ReqTRES has billing={}, and AllocTRES has none', requested) as message
from billed job
where requested > 0 and (contains(job_id, '+') or not (
    coalesce(regexp_matches(submit_line, ' (-p ?|--partition[= ])[^ ,]+,'), false)
    or exists (
        from billed free
        where free.requested is null and free."partition" = job."partition" and free.cluster is not distinct from job.cluster)))
