/*
symptom = "Every later run of a requeued job has the billing count of its first, whatever it is allocated."
spoils = "charge"
charge = "Too high or too low, where the later run has another partition, other nodes or other weights."
workaround = "Charge the later run from its other TRES, with its partition's TRESBillingWeights or else its CPUs."
first_affected = "20.11.0"
maybe_earlier = true
caveat = """
Seen on a running 22.05.8 and 26.05.3, and read in the source of 20.11 and 23.11. It is diagnosed and corrected only \
where the earlier run is read too, or is in the store."""
exposed = "Clusters that requeue jobs, and whose nodes or partitions differ."
cause = "A requeued job is billed as its first run was"
explains = ["billing-differs-from-weights"]
*/
select finding_id from open_findings join flagged_runs later using (run)
where exists (
    from flagged_runs earlier
    where earlier.job_id = later.job_id and earlier.cluster is not distinct from later.cluster
        and earlier.submit_time < later.submit_time and earlier.state <> 'RESIZING' and earlier.billing = later.billing
        -- Otherwise it may be the weights that have changed since.
        and earlier.run in (select run from weighted_runs except select run from misbilled_runs))
