/*
symptom = """
A step whose request names no GPU type is recorded with the last type that is tracked, whatever its nodes have."""
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Take GPU types from the nodes, not from the steps."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["21.08.0"]
fixed_by = ["aacb3aebcb"]
reproduced = ["20.11-healthy"]
exposed = "Clusters that track a GPU type in AccountingStorageTRES."
hardware = "gpus"
settings = { AccountingStorageTRES = "gres/gpu:" }
*/
