/*
symptom = "Steps that run across a restart of slurmd have wrong energy."
spoils = "usage"
charge = "None, unless the site charges for energy."
workaround = "Restart slurmd only on idle nodes."
first_affected = "24.05.0"
maybe_earlier = true
fixed = ["24.05.5"]
fixed_by = ["39636a0215"]
caveat = "The commit is the change log's entry for the nine before it."
exposed = "Clusters that gather energy."
settings = { AcctGatherEnergyType = "/(?!none)" }
*/
