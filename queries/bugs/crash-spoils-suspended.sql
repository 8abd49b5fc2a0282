/*
symptom = """
A controller that crashes just after it has suspended or resumed a job leaves the job a timestamp for Suspended, and \
so an Elapsed of 0. A job that shrinks or loses a node while it is suspended shows the same."""
spoils = "charge"
charge = """
Too low: the whole run is free. No record says how long it was really suspended. The record before the loss of a node \
is charged for the suspension until then."""
workaround = "Take the suspensions from the controller's log, and give the hours in an [[adjust]]."
first_affected = "22.05.0"
maybe_earlier = true
reproduced = ["22.05-lab", "24.11-lab", "26.05-lab"]
caveat = "Seen after `kill -9` of slurmctld, and not traced in the source."
exposed = "Clusters that suspend jobs, when slurmctld comes back with state that is some seconds old."
cause = "A job has a timestamp for Suspended, and so is free"
explains = ["end-before-start", "impossible-times"]
*/
select finding_id from open_findings where rule = 'suspended'
union
-- A job that is killed while suspended ends with its suspension, here before the resize. sacct moves Start back to that.
select finding_id from open_findings join flagged_runs using (run)
where step is null and is_timestamp(suspended_s) and end_time < submit_time and start_time >= end_time
