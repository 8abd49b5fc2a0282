/*
row = "What a run held of a disputed TRES other than billing. The basis is `recorded` where the record stands."
*/
with verdicts as (
    select run, tres, is_named, is_lost, coalesce(job, 0) as recorded, count, objecting, is_settled, reason,
        count > capacity and not is_doubtful as is_impossible,
        -- The record is unchanged since the job's start, and a step bears it out.
        coalesce(job = extern and job = steps, false) and (run, tres) not in (select (run, tres) from bug_claims)
            as has_backing
    from disputed_counts left join verdicts_of('count_claims') using (run, tres)
    left join flagged_counts using (run, tres) left join flagged_capacity using (run, tres)
    where tres <> 'billing' and (count is not null or is_named)
)
select run, tres, recorded,
    case
        when count is null or is_impossible then 'unknown'
        when count = recorded and (is_settled or not is_named and objecting = []) then 'recorded'
        when is_settled and list_has_all(['AllocTRES'], objecting) and not (is_lost or has_backing) then 'proven'
        else 'estimated'
    end as basis,
    if(basis = 'unknown', null, count) as corrected,
    case
        when count is null then format('No record says how much {} the job held.', tres)
        when is_lost then 'The allocation was lost. ' || reason
        else reason
    end as reason
from verdicts
