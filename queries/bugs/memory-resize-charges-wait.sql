/*
symptom = "When a running job gives up memory, the Start of its first record becomes its Eligible time."
spoils = "charge"
charge = "Too high: the job's wait in the queue is charged as if it had run."
workaround = "Charge the first record from the start of its batch or extern step."
first_affected = "26.05.0"
introduced_by = ["7f126d0c48"]
reproduced = ["26.05-lab"]
caveat = """
The commit is deduced from the source: the job is marked as resizing before its start is sent again, and slurmdbd then \
takes Eligible for the time of a resize. Only the steps show it, so an export made with -X does not."""
exposed = "Every cluster on which jobs that have waited give up memory by `scontrol update`."
cause = "A job that gave up memory is charged for its wait"
explains = ["node-over-capacity", "wait-charged"]
*/
select finding_id from open_findings
where run in (select run from open_findings where check_id = 'wait-charged') and doubts is distinct from 'end'
