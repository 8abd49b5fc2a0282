/*
row = """
A TRES of a run that is to be weighed: one that a finding doubts, which `is_named`, and the other entries of the \
same GRES."""
*/
with named as (
    select run, tres, name from open_findings where doubts = 'count' and tres is not null
        -- A request can be wrong in a run that never held anything.
        and (rule is distinct from 'ReqTRES' or run in (select run from flagged_records where record = 'job'))
), lost as (
    select run from open_findings where doubts = 'allocation'
), related as (
    select run, tres from flagged_counts
    where (run, name) in (select (run, name) from named) or run in (from lost)
    window of_gres as (partition by run, name)
    -- Slurm can book a request or a step to a type that the job never had. So their types count only where the job's
    -- record lacks the GRES altogether, and a step's only if the request names none and the job held no more.
    qualify type is null or coalesce(job, extern) is not null
        or count(job) over of_gres = 0 and (
            request is not null
            or count(coalesce(request, extern)) filter (type is not null) over of_gres = 0
                and greatest(batch, steps) = max(greatest(request, extern, batch, steps)) over of_gres)
)
select run, tres, bool_or(is_named) as is_named, run in (from lost) as is_lost
from (
    select run, tres, (run, tres) in (select (run, tres) from named) as is_named from related
    union all
    select run, name, tres = name from named
    union all
    select run, tres, false from bug_claims
    union all
    select run, tres, job is not null from flagged_counts semi join overwritten_runs using (run)
)
group by run, tres
