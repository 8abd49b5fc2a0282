/*
row = "The billing count of such a run. It is no surer than the counts that it is computed from."
*/
with verdicts as (
    select *, coalesce(recorded_tres['billing'], 0) as recorded,
        run in (from unweighted_doubts) as doubts_have_no_weight,
        counts_basis is null and run in (select run from flagged_counts where tres = 'billing' and job = extern)
            as is_unchanged_since_start
    from rebilled_runs left join verdicts_of('billing_claims') using (run)
    -- A site that records no billing has none to correct.
    where count is not null or is_disputed or recorded_tres['billing'] > 0
)
select run, 'billing' as tres, recorded,
    case
        when count is null then 'unknown'
        when counts_basis = 'unknown' and not doubts_have_no_weight then 'unknown'
        when count = recorded and (is_settled or objecting = []) then 'recorded'
        when is_settled and is_decisive and list_has_all(['AllocTRES'], objecting) and not is_unchanged_since_start
            then weaker_basis('proven', counts_basis)
        else 'estimated'
    end as basis,
    if(basis = 'unknown', null, count) as corrected,
    case
        when count is null then 'Billing follows from other counts, by weights or a formula that are not known; '
            || 'give --scontrol the output of `scontrol show partition` and `config`.'
        when basis = 'unknown' then 'Billing follows from a count that is not known.'
        else reason
    end as reason
from verdicts
