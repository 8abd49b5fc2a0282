/*
symptom = "sacct --units converts gres/gpuutil as if it were a size."
spoils = "usage"
charge = "None, unless the site charges for what jobs use."
workaround = "Use --noconvert."
first_affected = "23.02.0"
fixed = ["23.11.7"]
fixed_by = ["267c2a1853"]
exposed = "Clusters that gather the use of GPUs."
hardware = "gpus"
settings = { AccountingStorageTRES = "gres/gpu(util|mem)" }
*/
