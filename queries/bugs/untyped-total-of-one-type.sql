/*
symptom = """
A job with an untyped GRES and several types of a GRES has one type's count as the total, which is then less than \
the typed entries' sum."""
spoils = "charge"
charge = "Too low: all but one type are left out of the total."
workaround = "Charge the sum of the typed entries."
first_affected = "23.02.4"
fixed = ["23.11.5"]
introduced_by = ["d62c31da95"]
fixed_by = ["426eca82d6", "d5e54ccb18"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters whose GRES have types."
hardware = "typed"
cause = "A job's total of a GRES is the count of one of its types"
explains = [
    "batch-share-impossible", "gres-below-request", "gres-differs-from-command", "step-exceeds-job",
    "typed-exceeds-untyped",
]
*/
select finding_id
from open_findings f join flagged_counts total on total.run = f.run and total.tres = f.name
where total.job < total.typed and coalesce(total.extern = total.job, true) and exists (
    from flagged_counts part
    where (part.run, part.name, part.job) = (total.run, total.name, total.job) and part.type is not null)
