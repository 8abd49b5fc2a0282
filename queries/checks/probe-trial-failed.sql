/*
summary = "The cluster did not do what the probe asked of it."
severity = "error"
needs = ["probe"]
why = """
Each GRES that the nodes have must be tracked. A valid job must run, show its request in scontrol and have its tasks \
bound to their GPUs. Options that exclude each other must be refused."""
exceptions = """
A trial that the cluster cannot run is `info`. With a job_submit or cli_filter plugin, a \
refused or rewritten request is a warning."""
remedy = "Correct what the message names, and probe again. On a busy cluster, raise --deadline or give --reservation."
quotes_users = true
*/
select run_id, coalesce(cluster, (select min(cluster) from job_rows where was_read)) as cluster,
    v.* exclude (job_name) replace (coalesce(cause, not_tracked(tres)) as cause), 'the probe''s plan' as expected_from,
    coalesce(j.submit_time, (select min(submit_time) from job_rows where selected)) as occurred_at
from probe_verdicts v left join job_rows j using (job_name)
