/*
symptom = "Steps have an energy of 0 if acct_gather.conf names no IPMI sensors."
spoils = "usage"
charge = "None, unless the site charges for energy."
workaround = "Set EnergyIPMIPowerSensors."
first_affected = "24.05.0"
maybe_earlier = true
fixed = ["24.05.2"]
fixed_by = ["d6bbe26dff"]
exposed = "Clusters that gather energy through IPMI."
settings = { AcctGatherEnergyType = "ipmi" }
*/
