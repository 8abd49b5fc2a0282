/*
summary = "Each count that the ledger corrects or does not know, with the hours that it adds or takes away."
*/
with entries as (
    -- The totals count a GRES that is recorded only by type as the sum of its types.
    select ledger.* replace (coalesce(total_of(alloc_tres, tres), 0) as recorded_count)
    from ledger join jobs using (run_id) where basis <> 'recorded' and not is_usage(tres)
)
select cluster, job_id, "user", account, tres, recorded_count, corrected_count,
    recorded_count * recorded_s / 3600 as recorded_hours, corrected_count * corrected_s / 3600 as corrected_hours,
    corrected_hours - recorded_hours as hours_difference, basis, reason
from entries
order by tres <> 'gres/gpu', tres, abs(hours_difference) desc, cluster, job_id
