/*
symptom = "A requeued job reuses the GRES allocation of its earlier run."
spoils = "charge"
charge = "The later run can be charged for the wrong GRES."
workaround = "Compare the later run's GRES with its request."
first_affected = "23.02.0"
maybe_earlier = true
fixed = ["23.02.2"]
fixed_by = ["5c3a7f6aaf"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters with any GRES that requeue jobs."
hardware = "gres"
*/
