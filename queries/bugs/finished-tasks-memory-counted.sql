/*
symptom = "The memory of tasks that have finished is still counted, and an extern step's usage is counted repeatedly."
spoils = "usage"
charge = "None, unless the site charges for what jobs use."
workaround = "Treat such steps' memory as an upper bound."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["20.11.3"]
fixed_by = ["8b68aff3dc", "b38e718dc4"]
exposed = "Clusters that gather usage."
settings = { JobAcctGatherType = "linux|cgroup" }
*/
