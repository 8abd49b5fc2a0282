/*
symptom = "An --overlap step gets fewer GPUs than its job when its cores are on fewer sockets than the GPUs."
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Give the job cores on every socket that has one of its GPUs."
first_affected = "26.05.0"
maybe_earlier = true
fixed = ["26.05.3"]
fixed_by = ["e83da11b6f"]
exposed = "Clusters with GPUs."
hardware = "gpus"
*/
