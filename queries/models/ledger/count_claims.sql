/*
row = """
What one witness says of a disputed count: that it is at least `low` and at most `high`, and most likely `says`."""
*/
with handed_over as (
    select distinct on (run, tres, witness) run, tres, witness, witness_count as says,
        witness_count as low, witness <> 'the command line' as is_exact
    from open_findings where doubts = 'count' and witness_count is not null
    order by run, tres, witness, witness_count desc
), of_command_lines as (
    select run, tres, 'the command line' as witness, asked as says, asked as low, false as is_exact
    from job_gres_asked semi join disputed_counts using (run, tres)
    where asked > 0 and asked is distinct from requested and not was_resized
), of_nodes as (
    select run, tres, 'the nodes'' capacity' as witness, if(is_held_whole or job > capacity, capacity, null) as says,
        if(is_held_whole, capacity, 0) as low, capacity as high, is_held_whole as is_exact
    from flagged_capacity join disputed_counts using (run, tres) left join flagged_counts using (run, tres)
), claims as (
    from record_claims
    union all by name from handed_over
    union all by name from of_command_lines
    union all by name from of_nodes
    union all by name
    select run, tres, witness, says, if(is_exact, says, coalesce(at_least, 0)) as low, is_exact from bug_claims
), heard as (
    from claims anti join overwritten_runs using (run)
    union all by name from overwritten_claims
)
select distinct on (run, tres, witness) run, tres, witness, says, low, coalesce(high, if(is_exact, says, null)) as high,
    coalesce(is_exact, false) as is_exact, coalesce(rounding, 0) as rounding
from heard where tres <> 'billing'
