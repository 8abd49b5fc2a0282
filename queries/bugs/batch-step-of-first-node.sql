/*
symptom = "The batch step has the CPUs and memory of the job's first node when the batch host is another."
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Take counts from the job's record."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["21.08.0"]
fixed_by = ["7f81534188"]
exposed = "Every cluster on which jobs choose their batch host, with --batch."
*/
