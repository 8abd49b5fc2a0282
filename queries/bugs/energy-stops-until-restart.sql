/*
symptom = "After more than ten requests for its energy at once, a node gives none until slurmd restarts."
spoils = "usage"
charge = "None, unless the site charges for energy."
workaround = "Restart slurmd on the node."
first_affected = "23.11.0"
maybe_earlier = true
fixed = ["23.11.9", "24.05.2"]
fixed_by = ["be746cf491"]
exposed = "Clusters that gather energy."
settings = { AcctGatherEnergyType = "/(?!none)" }
*/
