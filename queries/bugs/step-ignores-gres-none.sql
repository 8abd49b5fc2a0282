/*
symptom = "A step with --gres=none sometimes gets the job's GRES."
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Keep --cpus-per-gpu and --mem-per-gpu away from such a step."
first_affected = "22.05.0"
maybe_earlier = true
fixed = ["23.02.5"]
fixed_by = ["6c7a76939e"]
exposed = "Clusters with any GRES."
hardware = "gres"
*/
