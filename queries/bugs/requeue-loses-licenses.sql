/*
symptom = "A requeued job runs without its licences: they are in ReqTRES but not in AllocTRES."
spoils = "charge"
charge = "Too low, where licences are charged."
workaround = "Charge the later run for the licences in its ReqTRES."
first_affected = "25.05.0"
fixed = ["25.11.7"]
introduced_by = ["cc38f51320"]
fixed_by = ["b21ca1ac02"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters that track licences and requeue jobs."
settings = { AccountingStorageTRES = "license/" }
cause = "A requeued job ran without its licences"
explains = ["gres-missing-from-allocation"]
*/
select finding_id from open_findings join flagged_runs later using (run)
where starts_with(tres, 'license/') and exists (
    from flagged_runs earlier
    where earlier.job_id = later.job_id and earlier.cluster is not distinct from later.cluster
        and earlier.submit_time < later.submit_time and contains(earlier.alloc_tres_text, 'license/'))
