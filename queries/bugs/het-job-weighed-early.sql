/*
symptom = """
The billing count of a heterogeneous job's component does not follow from its AllocTRES and its partition's weights."""
spoils = "charge"
charge = """
Too low where it holds GPUs that it did not ask for, as under --exclusive. Too high where DefMemPerGPU gives it its \
memory."""
workaround = "Charge it from its other TRES, with the partition's TRESBillingWeights."
first_affected = "23.02.8"
maybe_earlier = true
unsure_from = "26.05.0"
reproduced = ["23.02-lab", "24.11-lab", "25.11-lab"]
caveat = """
It was seen on clusters that enforce limits, and has not been traced in the source. The counts fit weights that were \
applied to the requested GPUs. 25.11.7 gave no count that was too high. From 26.05 on, see het-job-not-billed."""
exposed = "Clusters with TRESBillingWeights, on which users submit heterogeneous jobs."
cause = "Heterogeneous jobs are billed for other TRES than they hold"
explains = ["billing-differs-from-weights"]
*/
with ordinary_jobs as (
    -- Requeues and resizes have billing bugs of their own.
    select any_value(run) as run from job_rows where not contains(job_id, '+') group by cluster, job_id having count(*) = 1
), ordinary_runs as (
    select snapshot, "partition", bool_or(run in (select run from misbilled_runs)) as some_are_misbilled
    from weighted_runs semi join ordinary_jobs using (run) group by all
)
select finding_id from open_findings join flagged_runs using (run)
join (select run, snapshot from misbilled_runs) using (run) join snapshot_rows using (snapshot)
left join ordinary_runs using (snapshot, "partition")
-- Otherwise it may be the weights that have changed.
where contains(job_id, '+') and coalesce(not some_are_misbilled, doubt is null)
