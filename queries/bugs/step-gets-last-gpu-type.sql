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
cause = "Steps are recorded with a GPU type that their job does not have"
explains = ["step-exceeds-job", "step-types-differ"]
*/
select finding_id
from open_findings f join flagged_counts typed using (run, tres)
join flagged_counts total on total.run = f.run and total.tres = typed.name
where f.step is not null and typed.name = 'gres/gpu' and typed.type is not null and typed.job is null
    and typed.request is null and greatest(typed.steps, typed.batch) <= total.job
