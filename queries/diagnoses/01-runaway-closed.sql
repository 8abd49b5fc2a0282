/*
cause = "A runaway job was closed with no usage"
remedy = """
Take the job's real end from the controller's log or the job completion log, and give its hours in an [[adjust]]."""
explains = ["allocation-missing", "impossible-times", "runaway-closed", "step-left-open"]
*/
select finding_id from open_findings semi join closed_runaways using (run)
