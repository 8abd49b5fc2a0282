/*
symptom = "The kernel's memory peak is mostly ignored, so MaxRSS can be too low."
spoils = "usage"
charge = "None, unless the site charges for what jobs use."
workaround = "Treat MaxRSS as a lower bound."
first_affected = "25.11.1"
fixed = ["25.11.4"]
introduced_by = ["f2d05c08e6"]
fixed_by = ["2651928b66"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters that gather usage from cgroups, version 2."
settings = { JobAcctGatherType = "cgroup" }
*/
