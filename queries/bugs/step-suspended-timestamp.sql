/*
symptom = "A step that starts as its job is suspended has a timestamp for Suspended, and so an Elapsed of 0."
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Take Suspended and Elapsed from the job's record."
first_affected = "22.05.0"
maybe_earlier = true
reproduced = ["22.05-campus", "26.05-campus"]
caveat = """
The releases between the two captures are taken to have it too. 20.11 updates a step's Suspended in the same way, \
but was not tried."""
exposed = "Clusters that slice time between jobs, with PreemptMode=GANG."
settings = { PreemptMode = "gang" }
cause = "A step has a timestamp for Suspended"
explains = ["step-suspended-too-long"]
*/
-- It is the time of the suspension, give or take the step's other suspensions.
select finding_id from open_findings join step_rows using (run, step)
where abs(suspended_s - epoch(start_time)) <= seconds_between(start_time, end_time) + clock_skew_s()
