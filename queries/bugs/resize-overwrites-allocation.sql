/*
symptom = "The record that a resize closes is given the AllocTRES from after the resize."
spoils = "charge"
charge = "Too low: the time before the job shrank is charged at the smaller size."
workaround = """
Charge that time from the extern step, which keeps the first allocation. PrologFlags=Contain gives every job one."""
first_affected = "26.05.0"
introduced_by = ["f93fefb84f"]
reproduced = ["26.05-healthy"]
caveat = """
The commit is deduced from the source: since it, a step that ends writes the job's present AllocTRES to the job's \
first record."""
exposed = "Every cluster on which jobs shrink, by `scontrol update` or by losing a node under --no-kill."
cause = "A resize overwrote the allocation from before it"
explains = [
    "batch-share-impossible", "billing-differs-from-weights", "controller-differs", "expectation-unmet",
    "extern-differs-from-job", "gres-below-request", "node-count-mismatch", "probe-count-differs", "step-exceeds-job",
    "tres-per-differs",
]
*/
select finding_id from open_findings join flagged_runs using (run)
where run in (select run from shrunk_records)
    or state = 'RESIZING' and run in (select run from flagged_counts where tres = 'node' and extern > job)
