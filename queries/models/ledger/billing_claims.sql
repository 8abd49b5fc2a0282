/*
row = """
What one witness says of such a run's billing count. A count that was computed from other TRES than the run held \
says nothing."""
*/
with entries as (
    -- Where only types were tracked, no record was billed for the total.
    select run, type, extern, request, coalesce(corrected_tres[tres], 0) as held,
        job is null and typed > 0 as lacks_total, held < coalesce(job, 0) as has_fallen
    from rebilled_runs join flagged_counts using (run)
    -- The request of an overwritten record has the later count of nodes, and the earlier price.
    where tres <> 'billing' and not (tres = 'node' and run in (from overwritten_runs))
), like_records as (
    select run, bool_and(coalesce(extern, 0) = held and lacks_total is not true) as extern_fits,
        bool_and(coalesce(request, 0) = held and lacks_total is not true) filter (type is null) as request_fits,
        bool_or(has_fallen) as has_a_lower_count
    from entries group by run
), on_several_partitions as (
    select run from record_requests join line_requests using (request) where has_several_partitions
), facts as (
    -- The recorded count bears out only the weights of the entries that it was computed from.
    select *, fits_record and counts_basis is not null and not (is_doubtful and gains_entries) as confirms_weights,
        -- A request is not billed for the types that it does not name. More TRES cannot cost less than was recorded.
        coalesce(request < job, false) and not is_disputed and not has_a_lower_count as is_request_too_cheap,
        -- A request is priced when it is made, and for one of its partitions. The record is priced when the job starts.
        job is not null and (counts_basis is null or run in (from on_several_partitions))
            and not list_contains([job, weighted, extern], request) as may_be_priced_otherwise,
        -- Slurm leaves out a count of 0. Weights from after the job do not show that its partition was not free.
        is_doubtful and counts_basis is null and coalesce(job, request, extern) is null
            and run in (select run from flagged_records where record = 'request') as was_free
    from rebilled_runs left join reweighed('rebilled_runs') using (run_id) left join like_records using (run)
    left join (from flagged_counts where tres = 'billing') using (run)
), claims as (
    select run, unnest([
        {witness: 'AllocTRES', is_exact: true,
            says: if(was_free, 0, if(counts_basis is null or job = weighted or job = extern and extern_fits, job, null))},
        {witness: 'the weights', says: if(has_weights, weighted, null), is_exact: not is_doubtful or confirms_weights},
        {witness: if(has_weights, 'the recorded count''s fit with them', 'the CPUs'), is_exact: has_weights,
            says: if(confirms_weights or not has_weights and counts_basis is not null, weighted, null)},
        {witness: 'the extern step', is_exact: true,
            says: if(extern_fits and extern is distinct from job, extern, null)},
        {witness: 'ReqTRES', is_exact: request_fits,
            says: if((request_fits and not is_request_too_cheap or job is null) and not may_be_priced_otherwise, request, null)}
    ], recursive := true)
    from facts
), all_claims as (
    from claims
    where not (witness = 'AllocTRES' and (run, 'billing') in (select (run, tres) from bug_claims where discredits_job))
        -- With these bugs, both are counts from before the allocation.
        and not (witness in ('AllocTRES', 'ReqTRES') and run in (
            select run from open_findings
            where check_id = 'billing-differs-from-weights'
                and bug_id in ('requeue-keeps-billing', 'het-job-not-billed', 'het-job-weighed-early')))
    union all by name
    select run, witness, says, is_exact from bug_claims where tres = 'billing'
    union all by name
    select distinct run, witness, witness_count as says, true as is_exact
    from open_findings where doubts = 'count' and tres = 'billing'
)
select distinct run, 'billing' as tres, witness, says, if(is_exact, says, 0) as low, if(is_exact, says, null) as high,
    coalesce(is_exact, false) as is_exact, 0 as rounding
from all_claims where says is not null
