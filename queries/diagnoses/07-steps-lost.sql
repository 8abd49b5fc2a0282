/*
cause = "Records of steps were lost on their way to slurmdbd"
remedy = """
The job's own charge is not affected. Look for an outage of slurmdbd, and for `MaxDBDMsgs` in slurmctld's log."""
explains = ["batch-step-missing", "step-left-open", "step-number-gap"]
*/
select finding_id from open_findings where is_alarm
