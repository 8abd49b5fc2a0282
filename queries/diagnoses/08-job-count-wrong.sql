/*
cause = "A job's AllocTRES is wrong"
remedy = """
Bill from the ledger, which has the count that the witnesses bear out; `tresaudit repair` prints the fix where that \
is proven. Look for an edit of the job in `sacctmgr show transactions`."""
explains = [
    "batch-differs-from-job", "batch-share-does-not-fit", "batch-share-impossible", "batch-share-uneven",
    "billing-differs-from-weights", "billing-missing", "controller-differs", "extern-differs-from-job",
    "gres-above-request", "gres-below-request", "gres-differs-from-command", "gres-missing-from-allocation",
    "job-exceeds-nodes", "node-count-mismatch", "per-gpu-differs-from-command", "step-exceeds-job",
    "step-gres-differs-from-command", "tres-per-differs", "typed-exceeds-untyped", "whole-nodes-short-of-gpus",
]
*/
with wrong as (
    select run, tres_name(tres) as name,
        min(tres_name(tres)) filter (starts_with(tres, 'gres/')) over (partition by run) as gres
    from count_verdicts where corrected <> recorded
), causes as (
    select run, list(name) as names, coalesce(min(gres), min(name)) as main_name from wrong group by run
), alarms as (
    select *, check_id in ('per-gpu-differs-from-command', 'tres-per-differs') and list_contains(names, 'gres/gpu')
        and not list_contains(names, name) as only_seems_wrong
    from open_findings join causes using (run) where is_alarm
)
select finding_id, format('A job is recorded with the wrong count of {}', main_name) as cause,
    if(only_seems_wrong, 0, null) as hours_at_stake
from alarms where list_contains(names, name) or name = 'billing' or only_seems_wrong
