/*
symptom = "A step on a node with several types of GPU lists those that it does not hold, with a count of 0."
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Ignore entries of 0."
first_affected = "21.08.0"
maybe_earlier = true
fixed = ["22.05.0"]
fixed_by = ["7e9a19a873", "6d8912c545"]
caveat = "The first commit, in 21.08.0, mends only some cases."
exposed = "Clusters with several types of GPU in a node."
hardware = "several-gpu-types"
*/
