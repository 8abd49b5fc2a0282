/*
symptom = """
--tres-per-task is dropped when --mem-per-cpu is above MaxMemPerCPU, so the job lacks the GRES that it asked for."""
spoils = "request"
charge = "None: the job is charged for what it got."
workaround = "Ask with --gres, or keep --mem-per-cpu within the limit."
first_affected = "25.05.0"
maybe_earlier = true
fixed = ["25.05.2"]
fixed_by = ["a37eb940cf"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters with EnforcePartLimits=ALL and a MaxMemPerCPU."
settings = { EnforcePartLimits = "all" }
*/
