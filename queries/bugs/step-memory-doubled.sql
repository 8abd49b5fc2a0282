/*
symptom = """
A step of a job with memory for each CPU and one thread for each core (--threads-per-core=1, --hint=nomultithread) \
is recorded with twice the job's memory."""
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Take memory from the job's record."
first_affected = "20.11.0"
fixed = ["21.08.0"]
introduced_by = ["49a7d7f9fb"]
fixed_by = ["18ca40b497"]
reproduced = ["20.11-healthy"]
caveat = """
No change log names it. 20.11.9 has it and 21.08.8 does not; both commits are deduced from their descriptions."""
exposed = "Clusters with nodes that have several threads for each core."
hardware = "threads"
cause = "A step is recorded with twice its job's memory"
explains = ["step-exceeds-job"]
*/
select finding_id from open_findings join flagged_counts using (run, tres)
where tres = 'mem' and is_numbered(step) and steps = 2 * job and coalesce(extern = job, true)
