/*
symptom = """
Both records of a resized job have the CPUs, memory and node count from after the resize, and the GRES and billing \
from before it."""
spoils = "charge"
charge = "CPUs, memory and nodes are too low before the resize. GRES and billing are too high after it."
workaround = "Work out each record's share from its NodeList, or from the extern step for the first."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["21.08.2"]
fixed_by = ["14450d3b2a", "4751bd0262"]
reproduced = ["20.11-healthy"]
caveat = """
21.08.7 mends the GRES of a shrunk job again (8460b04163); the source does not show whether records were wrong until \
then."""
exposed = "Every cluster on which jobs shrink, by `scontrol update` or by losing a node under --no-kill."
cause = "A resize mixed the allocations from before and after it"
explains = [
    "batch-share-impossible", "billing-differs-from-weights", "controller-differs", "expectation-unmet",
    "extern-differs-from-job", "gres-below-request", "node-count-mismatch", "probe-count-differs", "step-exceeds-job",
    "tres-per-differs",
]
*/
select finding_id
from open_findings join flagged_runs r using (run)
join shrunk_records first on first.job_id = r.job_id and first.cluster is not distinct from r.cluster
where keeps_billing and (r.run = first.run or r.submit_time = first.end_time)
