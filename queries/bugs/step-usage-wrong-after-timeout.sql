/*
symptom = "A step on several nodes has wrong usage if a node's report timed out and was sent again."
spoils = "usage"
charge = "None, unless the site charges for what jobs use."
workaround = "None is known."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["20.11.7"]
fixed_by = ["c3325f6402"]
exposed = "Clusters that gather usage."
settings = { JobAcctGatherType = "linux|cgroup" }
*/
