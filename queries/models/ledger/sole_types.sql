/*
row = """
The only type of a GRES in a flagged run's AllocTRES, where nothing shows that the run also held some without a \
type. It `fills_total` if it is recorded with no less than the total."""
*/
select run, part.tres, name, part.job >= total.job as fills_total, capacity,
    greatest(part.extern, part.batch, part.steps) as largest_in_a_step
from flagged_counts part left join flagged_capacity using (run, tres)
join (from flagged_counts where type is null) total using (run, name)
where part.type is not null and part.job = total.typed
    and (part.extern < total.extern or part.steps < total.steps) is not true
    and (run, name) not in (select (run, tres) from undercounted_totals)
    and run not in (select run from bug_claims)
