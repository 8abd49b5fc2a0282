/*
symptom = """
A controller that crashes just after it has suspended or resumed a job leaves the job a timestamp for Suspended, and \
so an Elapsed of 0. A job that shrinks while it is suspended shows the same."""
spoils = "charge"
charge = "Too low: the whole run is free. No record says how long it was really suspended."
workaround = "Take the suspensions from the controller's log, and give the hours in an [[adjust]]."
first_affected = "22.05.0"
maybe_earlier = true
reproduced = ["22.05-lab", "24.11-lab", "26.05-lab"]
caveat = "Seen after `kill -9` of slurmctld, and not traced in the source."
exposed = "Clusters that suspend jobs, when slurmctld comes back with state that is some seconds old."
cause = "A job has a timestamp for Suspended, and so is free"
explains = ["impossible-times"]
*/
select finding_id from open_findings where rule = 'suspended'
