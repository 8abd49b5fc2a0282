/*
cause = "A job that has ended is still open in the accounting: a runaway"
remedy = """
The ledger bounds its hours. Note its real end from the controller's log in an [[adjust]], since `sacctmgr show \
runawayjobs` closes it with no usage."""
explains = ["job-open-past-limit", "node-over-capacity", "runaway-job", "runs-overlap", "time-missing"]
*/
select finding_id from open_findings where doubts = 'end'
