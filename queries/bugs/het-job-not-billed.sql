/*
symptom = "The components of a heterogeneous job have no billing in AllocTRES."
spoils = "charge"
charge = "Too low: the job costs nothing in fair share, in billing limits or in a bill made from billing."
workaround = "Charge it from its other TRES, with the partition's TRESBillingWeights or else its CPUs."
first_affected = "26.05.0"
introduced_by = ["faacddcb1e"]
reproduced = ["26.05-healthy"]
caveat = """
The commit and the need for limits are deduced from the source: a trial of the limits at submission fixes the job's \
billing before it has CPUs. It was seen only in partitions without TRESBillingWeights; with them the billing may be \
the request's."""
exposed = "Clusters that enforce limits, on which users submit heterogeneous jobs."
settings = { AccountingStorageEnforce = "limits|safe|all" }
cause = "Heterogeneous jobs are not billed"
explains = ["billing-missing", "expectation-unmet", "probe-count-differs"]
*/
select finding_id from open_findings join flagged_runs using (run)
where tres = 'billing' and contains(job_id, '+') and billing is null
