/*
summary = "A job's partition has a policy, but is not described well enough to apply it."
severity = "error"
needs = ["policy", "AllocTRES", "Partition", "partitions"]
why = "The job has not been judged, which must not look as if it had passed."
exceptions = """
The partition may have been removed since: a description that is newer than the job, or undated, gives a warning."""
remedy = """
Give --scontrol the output of `scontrol --all show partition`, `node` and `config`. For a partition that is gone, put a \
[[policy]] table first that names it and has no rules."""
*/
select run_id, 'a described partition' as expected, 'the policy' as expected_from, 'not in ' || e.source as actual,
    e.severity,
    'The policy cannot be applied on ' || "partition" as cause, reason || caveat as message
from policy_subjects join policy_faults using (case_id) join snapshots e using (snapshot) join job_rows using (run)
where step is null
