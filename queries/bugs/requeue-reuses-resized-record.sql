/*
symptom = "A job that was resized and then requeued gets no new record: its next run overwrites the one from the resize."
spoils = "charge"
charge = "Too high: the wait in the queue is charged, and the time after the resize at the full size."
workaround = "Take the time of the requeue from the controller's log, and give the hours of both parts in an [[adjust]]."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["24.11.0"]
fixed_by = ["64abf7b60a"]
caveat = """
Seen on a running 22.05.8 and 24.05.8, and not on 24.11.7 or 26.05.3. The commit is deduced from the source: \
since it, the controller numbers the records itself."""
exposed = "Every cluster on which jobs shrink, with `scontrol update` or under `--no-kill`, and are then requeued."
cause = "A requeued job's wait and its next run are in the record of its resize"
explains = [
    "billing-differs-from-weights", "extern-differs-from-job", "impossible-times", "node-count-mismatch",
    "record-changed", "requeued-after-resize", "runs-overlap", "step-exceeds-job", "step-outside-job-nodes",
]
*/
select finding_id from open_findings semi join requeued_after_resize using (run)
