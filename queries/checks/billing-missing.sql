/*
summary = "A job that should be billed has no billing in AllocTRES."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "ReqTRES or weights"]
rechecked = """
finding.expected_from = 'ReqTRES' or finding.run_id in (
    select run_id from job_rows join tres_sets on set_id = alloc_set
    where billing is not null
        or run in (select run from described_runs join snapshot_rows using (snapshot) where has_partitions))"""
starts_from = "unbilled_runs"
why = "The job costs nothing in fair share or in billing limits. Slurm 26.05 does this to every heterogeneous job."
exceptions = """
A billing count below 1 is left out, so the partition's weights decide where they are described; a description that \
is newer than the job, or undated, gives a warning. Elsewhere ReqTRES decides, and a job that is not heterogeneous \
is a warning. It is passed if its command line names several partitions or other jobs show that its own can be free, \
and is `info` if it was given less memory than ReqTRES estimated."""
remedy = """
Bill from the ledger, which has the count that the partition's TRESBillingWeights give, or else the requested one."""
*/
with by_weights as (
    select run_id, is_heterogeneous, weighted as expected, 'TRESBillingWeights in ' || source as expected_from,
        if(is_heterogeneous and requested > 0, 'error', severity) as severity,
        format('the weights give billing={}, and AllocTRES has none{}', weighted, caveat) as message
    from unbilled_runs join misbilled_runs using (run) join snapshots using (snapshot)
), free_partitions as (
    select distinct cluster, "partition" from unbilled_runs where has_request and requested is null
), by_request as (
    select run_id, is_heterogeneous, requested as expected, 'ReqTRES' as expected_from,
        case when is_heterogeneous then 'error' when has_less_memory then 'info' else 'warning' end as severity,
        format('ReqTRES has billing={}, and AllocTRES has none', requested) as message
    from unbilled_runs job anti join weighted_runs using (run)
    where requested > 0 and (is_heterogeneous or not (
        run in (select run from record_requests join line_requests using (request) where has_several_partitions)
        or exists (
            from free_partitions free
            where free."partition" = job."partition" and free.cluster is not distinct from job.cluster)))
)
select run_id, 'billing' as tres, expected, expected_from, 0 as actual, severity, message,
    if(is_heterogeneous, 'Heterogeneous jobs are not billed', 'Billing is missing from AllocTRES') as cause
from (from by_weights union all from by_request)
