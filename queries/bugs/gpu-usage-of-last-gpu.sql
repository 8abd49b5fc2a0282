/*
symptom = "gres/gpuutil and gres/gpumem of a step with several NVIDIA GPUs are those of the last one."
spoils = "usage"
charge = "None, unless the site charges for what jobs use."
workaround = "Do not judge steps with several GPUs by these figures."
first_affected = "23.11.0"
maybe_earlier = true
fixed = ["24.05.1"]
fixed_by = ["dad13f443a"]
exposed = "Clusters that gather the use of GPUs through NVML."
hardware = "gpus"
settings = { AccountingStorageTRES = "gres/gpu(util|mem)" }
*/
