/*
symptom = "A step with --ntasks-per-gpu has the wrong number of CPUs."
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Give the step --ntasks."
first_affected = "22.05.5"
fixed = ["22.05.6"]
introduced_by = ["cbdac16a19"]
fixed_by = ["4d7c1365fb"]
exposed = "Clusters with GPUs."
hardware = "gpus"
*/
