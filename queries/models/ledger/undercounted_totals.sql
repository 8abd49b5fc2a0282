/*
row = """
A GRES total of a job on several nodes that looks like the count of its untyped nodes alone, with the sum of its \
typed entries. It `rests_on_a_step` if nothing else suggests that some of those nodes are untyped."""
*/
with untyped_capacity as (
    select run, tres_name(tres) as name, untyped_part(tres, capacity) as untyped,
        count(tres_type(tres)) > 0 as has_types
    from flagged_capacity where starts_with(tres, 'gres/') group by all
), typed_throughout as (
    -- The bug leaves the typed entries right, and cannot meet a request that names its types.
    select run, name from flagged_counts where type is not null
    group by run, name having bool_or(greatest(steps, batch, extern) > job)
    union
    select run, name from flagged_counts where starts_with(tres, 'gres/')
    group by run, name having sum(request) filter (type is not null) >= max(request) filter (type is null)
), totals as (
    select c.*, untyped, coalesce(has_types, false) as is_described,
        request is not null and run in (from runs_sized_as_asked)
            and run not in (from jobs_with_option(['gpus-per-socket'])) as got_its_request
    from flagged_counts c join flagged_runs using (run) left join untyped_capacity using (run, name)
    where starts_with(tres, 'gres/') and type is null and node_count > 1 and job > 0 and coalesce(extern = job, true)
        and coalesce(state <> 'RESIZING', true)
)
select run, tres, job, typed, request, is_described,
    not is_described and typed <= job and job + typed is distinct from request as rests_on_a_step
from totals
where case
    when is_described then job <= untyped and (
        job < greatest(request, steps) or greatest(typed, batch) >= job or typed > 0 and job <> coalesce(request, 0)
        or run in (select run from flagged_capacity where is_held_whole))
    when (run, name) in (select (run, name) from typed_throughout) then false
    when got_its_request then job + typed = request
    else typed > job or job + typed in (request, steps)
end
