/*
symptom = """
A job shrinks while slurmdbd is down, and the record from before the resize is given the nodes and the AllocTRES from \
after it. Its Eligible moves to the resize, so sacct does not list it for a period that ends earlier."""
spoils = "charge"
charge = "Too low: the time before the job shrank is charged at the smaller size."
workaround = """
Charge that time from the extern step, which keeps the first allocation. PrologFlags=Contain gives every job one."""
first_affected = "22.05.0"
maybe_earlier = true
unsure_from = "23.11.5"
fixed = ["24.11.0"]
fixed_by = ["9d5ccd98db"]
reproduced = ["22.05-lab"]
caveat = """
The other releases are deduced from the source: a thread of the controller sends the job's start \
again, ahead of the queued messages, and the commit removes that thread."""
exposed = "Every cluster on which running jobs are shrunk with `scontrol update`."
cause = "A resize during an outage of slurmdbd overwrote the allocation from before it"
explains = [
    "allocation-overwritten", "batch-share-impossible", "controller-differs", "expectation-unmet",
    "extern-differs-from-job", "gres-below-request", "gres-differs-from-command", "record-changed",
    "step-exceeds-job", "tres-per-differs",
]
*/
select finding_id from open_findings semi join overwritten_runs using (run)
