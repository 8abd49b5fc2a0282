/*
symptom = "A step that holds several types of GPU has one type's count as its total."
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Take the count from the job's record."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["21.08.0"]
fixed_by = ["32308d364b"]
reproduced = ["20.11-healthy"]
exposed = "Clusters with a partition that has several types of GPU."
hardware = "several-gpu-types"
cause = "A step's total of GPUs is the count of one of its types"
explains = [
    "batch-differs-from-job", "batch-share-does-not-fit", "step-gres-differs-from-command", "typed-exceeds-untyped",
]
*/
with totals as (
    select set_id, max(count) filter (type is null) as total, list(count) filter (type is not null) as parts
    from tres_entries where name = 'gres/gpu' group by set_id
)
select finding_id
from open_findings join step_rows s using (run, step) join totals on set_id = s.alloc_set
where tres = 'gres/gpu' and len(parts) > 1 and list_contains(parts, total)
