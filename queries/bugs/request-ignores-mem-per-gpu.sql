/*
symptom = "The memory in ReqTRES ignores --mem-per-gpu."
spoils = "request"
charge = "None: ReqTRES is not charged."
workaround = "Read memory from AllocTRES."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["21.08.0"]
fixed_by = ["32da6bb498"]
exposed = "Clusters with GPUs."
hardware = "gpus"
*/
