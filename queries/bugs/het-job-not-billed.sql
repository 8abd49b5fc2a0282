/*
symptom = """
The components of a heterogeneous job have no billing in AllocTRES. In a partition with TRESBillingWeights they have \
their request's, whatever they are allocated."""
spoils = "charge"
charge = "Too low: the job costs nothing, or too little, in fair share, in billing limits and in a bill."
workaround = "Charge it from its other TRES, with the partition's TRESBillingWeights or else its CPUs."
first_affected = "26.05.0"
introduced_by = ["faacddcb1e"]
reproduced = ["26.05-healthy"]
caveat = """
The commit and the need for limits are deduced from the source: a trial of the limits at submission fixes the job's \
billing before it has CPUs. Only the weights show a count that is too low, so the audit needs the partitions' \
description."""
exposed = "Clusters that enforce limits, on which users submit heterogeneous jobs."
settings = { AccountingStorageEnforce = "limits|safe|all" }
cause = "Heterogeneous jobs are not billed"
explains = ["billing-differs-from-weights", "billing-missing", "expectation-unmet", "probe-count-differs"]
*/
with components as (
    select finding_id, run, billing, req_set from open_findings join flagged_runs using (run)
    where tres = 'billing' and contains(job_id, '+')
), request_counts as (
    select run as allocation, snapshot, "partition", tres, count, rounding
    from (select distinct run, req_set from components) join weighted_runs using (run)
    join tres_entries on set_id = req_set
)
select finding_id, if(billing is null, null, 'Heterogeneous jobs are billed for their request') as cause from components
where billing is null
    or exists (from billing_of('request_counts') where allocation = run and billing between low and high)
