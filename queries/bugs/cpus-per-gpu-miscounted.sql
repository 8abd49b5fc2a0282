/*
symptom = "A job with --cpus-per-gpu can be given the wrong number of CPUs."
spoils = "charge"
charge = "The job is charged for the CPUs that it was given, which are not those that it asked for."
workaround = "Ask for CPUs with --cpus-per-task."
first_affected = "22.05.0"
maybe_earlier = true
fixed = ["22.05.6"]
fixed_by = ["d2252a6231"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters with GPUs."
hardware = "gpus"
*/
