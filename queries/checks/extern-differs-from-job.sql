/*
summary = "The extern step differs from its job."
severity = "error"
doubts = "count"
needs = ["AllocTRES", "steps"]
starts_from = "step_pair_differences"
why = """
The extern step is a copy of the job's AllocTRES at its start, so the job's record has changed since. Slurm 26.05 \
overwrites the record from before a resize with the smaller allocation from after it."""
exceptions = """
Energy. A difference in billing alone is a warning, since new weights can change it while a job runs. A count from \
before a repair, since sacctmgr changes no step: one that the store knows, a known bug's, or an edit in txn_table \
that the request or a step bears out."""
remedy = """
The ledger weighs the job's records against each other; `tresaudit show` gives its verdict. Look for an edit of the \
job in `sacctmgr show transactions`."""
*/
select run_id, 'extern' as step, tres, coalesce(step_count, 0) as expected, 'AllocTRES of the extern step' as expected_from,
    coalesce(job_count, 0) as actual, if(tres = 'billing', 'warning', 'error') as severity,
    if(job_state = 'RESIZING', overwritten_by_resize(), 'The extern step differs from its job') as cause,
    format('the extern step has {}={}, but the job has {}', tres, expected, actual) as message
from extern_differences anti join outdated_externs using (run, tres)
