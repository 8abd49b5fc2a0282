/*
row = """
The count that a table of claims bears out best. It `is_settled` if two witnesses agree on it, one of them \
exactly, and no other count does as well. It `is_decisive` if two of them also tell it from the other counts."""
kind = "macro"
parameters = ["claims_table"]
*/
with candidates as (
    select distinct run, tres, says as count from query_table(claims_table) where says is not null
), hearings as (
    select *, coalesce(abs(says - count) <= rounding, false) as agrees,
        count + rounding < low or coalesce(count - rounding > high, false) as objects,
        -- "At least 2" is as true of 4 as of 2. A batch step names a count only where it has the job's one node.
        high is null and witness <> 'the batch step' and says < max(count) over (partition by run, tres)
            as allows_a_rival,
        -- Between equals: what the controller has, the copy made at the job's start, a request that the record falls
        -- short of, and then the record.
        case
            when witness in ('the controller', 'NodeList') then 1
            when witness = 'the extern step' then 2
            when witness = 'ReqTRES' and says > max(says) filter (witness = 'AllocTRES') over (partition by run, tres)
                then 3
            when witness = 'AllocTRES' then 4
            else 5
        end as precedence
    from candidates join query_table(claims_table) using (run, tres)
), scores as (
    select run, tres, count, count(*) filter (objects) as objections, count(*) filter (agrees) as support,
        count(*) filter (agrees and not allows_a_rival) >= 2 as is_decisive,
        min(precedence) filter (says = count) as first_precedence,
        bool_or(agrees and is_exact and rounding = 0) as has_exact_witness,
        list(witness order by precedence, witness) filter (agrees) as agreeing,
        coalesce(list(witness order by precedence, witness) filter (objects), []) as objecting,
        list(witness || ' (' || coalesce(says::varchar, if(count < low, 'at least ' || low, 'at most ' || high)) || ')'
            order by precedence, witness) filter (objects) as objection_texts
    from hearings group by run, tres, count
)
select run, tres, count, objecting, agreeing, is_decisive,
    support >= 2 and has_exact_witness
        and count(*) over (partition by run, tres, objections, support) = 1 as is_settled,
    format('{}={} by {}{}.', tres, count, in_words(agreeing), coalesce(', against ' || in_words(objection_texts), ''))
        as reason
from scores
qualify row_number() over (partition by run, tres order by objections, support desc, first_precedence, count desc) = 1
