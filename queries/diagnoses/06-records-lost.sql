/*
cause = "Records of a job were lost on their way to slurmdbd"
remedy = """
Look for an outage of slurmdbd, and for `MaxDBDMsgs` in slurmctld's log. The ledger estimates a lost allocation \
from the request; give the hours from the controller's log in an [[adjust]]."""
explains = [
    "allocation-missing", "batch-step-missing", "job-stub", "request-missing", "step-left-open", "step-number-gap",
]
*/
select finding_id from open_findings
where run in (select run from open_findings where check_id in ('allocation-missing', 'job-stub', 'request-missing'))
