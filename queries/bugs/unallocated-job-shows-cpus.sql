/*
symptom = "sacct shows the requested CPUs as AllocCPUS of a job that never had an allocation."
spoils = "reports"
charge = "None: such a job has no Elapsed."
workaround = "Read CPUs from AllocTRES."
first_affected = "23.02.0"
maybe_earlier = true
fixed = ["23.02.5"]
fixed_by = ["151d3127b7"]
exposed = "Every cluster."
*/
