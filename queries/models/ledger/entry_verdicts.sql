/*
row = "What the witnesses of one disputed TRES other than billing say that a run held, each entry by itself."
*/
with shrunk_on_mixed_nodes as (
    select run, name as tres, untyped from described_runs semi join shrunk_records using (run)
    join mixed_lists using (snapshot, node_set)
), verdicts as (
    select run, tres, is_named, is_lost, coalesce(job, 0) as recorded, count, objecting, is_settled, is_decisive,
        reason, count > capacity and not is_doubtful as is_impossible,
        -- The record is unchanged since the job's start, and a step bears it out.
        coalesce(job = extern and job = steps, false) and (run, tres) not in (select (run, tres) from bug_claims)
            as has_backing,
        -- A step that is no larger than the job does not show that the request was not met.
        coalesce(request > job, false) and extern is null and not is_decisive as may_fall_short,
        -- The extern step of a shrunk job has the undercount too.
        coalesce(count <= untyped, false) as may_be_undercounted
    from disputed_counts left join verdicts_of('count_claims') using (run, tres)
    left join flagged_counts using (run, tres) left join flagged_capacity using (run, tres)
    left join shrunk_on_mixed_nodes using (run, tres)
    where tres <> 'billing' and (count is not null or is_named)
)
select run, tres, recorded,
    case
        when count is null or is_impossible then 'unknown'
        when count = recorded and (is_settled and not may_fall_short or not is_named and objecting = []) then 'recorded'
        when is_settled and is_decisive and list_has_all(['AllocTRES'], objecting)
            and not (is_lost or has_backing or may_be_undercounted) then 'proven'
        else 'estimated'
    end as basis,
    if(basis = 'unknown', null, count) as corrected,
    case
        when count is null then format('No record says how much {} the job held.', tres)
        when is_lost then 'The allocation was lost. ' || reason
        else reason
    end as reason
from verdicts
