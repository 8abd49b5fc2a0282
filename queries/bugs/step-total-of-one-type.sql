/*
symptom = "A step that holds several types of GPU has one type's count as its total."
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Take the count from the job's record."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["21.08.0"]
fixed_by = ["32308d364b"]
reproduced = ["20.11-healthy"]
exposed = "Clusters with a partition that has several types of GPU."
hardware = "several-gpu-types"
*/
