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
exposed = """
Every cluster on which jobs give up nodes or memory: by `scontrol update`, by --mem-update, or by losing a node under \
--no-kill."""
cause = "A resize overwrote the allocation from before it"
explains = [
    "batch-share-impossible", "billing-differs-from-weights", "controller-differs", "expectation-unmet",
    "extern-differs-from-job", "gres-below-request", "node-count-mismatch", "probe-count-differs", "record-changed",
    "step-exceeds-job", "tres-per-differs",
]
*/
with overwritten as (
    select run from shrunk_records
    union select run from flagged_counts where tres = 'node' and extern > job
    union select run from records_with_later_memory
), lowered_counts as (
    select finding_id from all_findings
    where rule = 'AllocTRES' and step is null and try_cast(actual as bigint) < try_cast(expected as bigint)
)
select finding_id from open_findings join flagged_runs using (run) semi join overwritten using (run)
where state = 'RESIZING' and (check_id <> 'record-changed' or finding_id in (from lowered_counts))
