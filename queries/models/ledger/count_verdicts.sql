/*
row = """
What a run held of a disputed TRES other than billing. The basis is `recorded` where the record stands. A type that \
is all of its GRES has the count of the total."""
*/
with following as (
    select run, sole.tres, total.corrected, own.recorded,
        if(total.corrected = own.recorded and total.basis <> 'estimated', 'recorded', 'estimated') as basis,
        format('{}={}, since it is the job''s only type.', sole.tres, total.corrected) as reason
    from sole_types sole join entry_verdicts own using (run, tres)
    join (select * rename (tres as name) from entry_verdicts) total using (run, name)
    where (total.corrected <> own.corrected or total.basis = 'recorded' and total.corrected = own.recorded)
        and total.corrected <= coalesce(capacity, total.corrected)
        and (fills_total or largest_in_a_step = total.corrected)
)
from entry_verdicts anti join following using (run, tres)
union all by name
from following
