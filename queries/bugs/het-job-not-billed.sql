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
select finding_id, if(r.billing is null, null, 'Heterogeneous jobs are billed for their request') as cause
from open_findings join flagged_runs r using (run) left join tres_sets req on req.set_id = req_set
where tres = 'billing' and contains(job_id, '+') and (
    r.billing is null or r.billing = req.billing and (r.cpus > req.cpus or r.gpus > req.gpus or r.mem_mib > req.mem_mib))
