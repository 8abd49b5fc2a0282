/*
symptom = "An adjustment of GPU or IPMI energy can go below 0, and gives a huge figure."
spoils = "usage"
charge = "None, unless the site charges for energy."
workaround = "Discard figures that mean impossible watts."
first_affected = "24.11.0"
maybe_earlier = true
fixed = ["24.11.4"]
fixed_by = ["cb81386dcf"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters that gather energy from GPUs or through IPMI."
settings = { AcctGatherEnergyType = "ipmi|gpu" }
cause = "A step's energy has gone below 0"
explains = ["usage-overflowed"]
*/
select finding_id from open_findings where tres = 'energy'
