/*
symptom = "A GPU is allocated whole to one job and as shards to others at the same time."
spoils = "charge"
charge = "Too high in sum: the GPU is charged twice over."
workaround = "Keep jobs that take shards and jobs that take GPUs on separate nodes."
first_affected = "23.11.0"
maybe_earlier = true
fixed = ["23.11.5"]
fixed_by = ["30eacbe571"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters with shards."
hardware = "shards"
*/
