/*
symptom = "jobacct_gather/cgroup misses the GPU and disk usage of a task's child processes."
spoils = "usage"
charge = "None, unless the site charges for what jobs use."
workaround = "Use jobacct_gather/linux."
first_affected = "23.02.0"
maybe_earlier = true
fixed = ["23.02.6"]
fixed_by = ["864c67f68b"]
caveat = """
The symptom in the records is deduced from the fix. The commit is the change log's entry for the two before it."""
exposed = "Clusters that gather usage from cgroups."
settings = { JobAcctGatherType = "cgroup" }
*/
