/*
symptom = "A step that asks for no GRES gets none, and not the job's."
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Repeat the job's --gres on each srun."
first_affected = "21.08.0"
fixed = ["21.08.2"]
fixed_by = ["cb97325acd"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters with any GRES."
hardware = "gres"
*/
