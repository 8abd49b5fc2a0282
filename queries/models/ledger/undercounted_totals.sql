/*
row = """
A GRES total of a job on several nodes that looks like the count of its untyped nodes alone, with the sum of its \
typed entries."""
*/
with untyped_capacity as (
    select run, tres_name(tres) as name, sum(if(tres_type(tres) is null, capacity, -capacity)) as untyped,
        count(tres_type(tres)) > 0 as has_types
    from flagged_capacity where starts_with(tres, 'gres/') group by all
)
select run, tres, job, typed
from flagged_counts join flagged_runs using (run) left join untyped_capacity using (run, name)
where starts_with(tres, 'gres/') and type is null and node_count > 1 and job > 0 and coalesce(extern = job, true)
    and coalesce(state <> 'RESIZING', true)
    and if(has_types,
        job <= untyped and (job < greatest(request, steps) or typed > 0 and job <> coalesce(request, 0)
            or run in (select run from flagged_capacity where is_held_whole)),
        typed > job or job + typed in (request, steps))
