/*
summary = "A part of the cluster's description could not be read."
severity = "warning"
needs = ["description"]
quotes_users = true
rechecked = "finding.cluster is null or lower(finding.cluster) in (select lower(cluster) from job_rows where was_read)"
why = """
The checks that hold records against that node, partition or job cannot judge them, which must not look like a pass."""
exceptions = "A host that reads the database and has no scontrol that works."
remedy = "Run `scontrol show` for what the message names. If the controller did not answer, audit again when it does."
*/
select cluster, part as rule, 'output of scontrol' as expected, 'the cluster''s description' as expected_from,
    reason as actual, format('the {} could not be read: {}', part, reason) as message
from description_problems
