/*
summary = "A job's billing count is not what its partition's TRESBillingWeights give."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "Partition", "billing weights"]
why = """
Fair share and billing limits use this count. It is the sum of count times weight, rounded down, or the CPUs where \
there are no weights. With PriorityFlags=MAX_TRES only the largest of the CPU, memory, node and GRES terms counts; \
with MAX_TRES_GRES, the largest of the first three and every GRES."""
exceptions = """
Slurm does not store the weights, so a description that is newer than the job, or undated, gives a warning, and a job \
that ran through a change is not judged. Without `scontrol show config`, any of the three formulas passes. A job \
without a count is `billing-missing`."""
remedy = """
If the weights have changed since the description, audit these jobs again with a new one. If they changed before it, \
waive the older jobs with `before = DATE`. Otherwise bill from the ledger."""
*/
select run_id, 'billing' as tres, weighted as expected, 'TRESBillingWeights in ' || s.source as expected_from,
    billing as actual, s.severity, 'Billing does not follow the weights of partition ' || m."partition" as cause,
    format('AllocTRES has billing={}, and the weights give {}{}', billing, weighted, caveat) as message
from misbilled_runs m join snapshots s using (snapshot) join job_rows using (run)
where billing is not null
