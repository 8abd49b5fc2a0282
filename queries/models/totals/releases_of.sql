/*
row = """
A release that may have written a run, at its start or at its end. `is_known` if the cluster ran it then; otherwise \
it is the last one seen before then, or the first one after."""
kind = "macro"
parameters = ["runs_table"]
*/
with writings as (
    -- A resize can repeat the Start from before it, and the job's end can write the record from before it again.
    select run.run_id, run.cluster, unnest([
        coalesce(greatest(run.start_time, run.submit_time), run.end_time),
        coalesce(later.end_time, run.end_time, run.start_time, run.submit_time)
    ]) as written_at
    from query_table(runs_table) run left join query_table(runs_table) later
        on later.job_id = run.job_id and later.cluster is not distinct from run.cluster
        and later.submit_time = if(run.state = 'RESIZING', run.end_time, null)
), sightings as (
    select run_id, written_at, release, since, until,
        case when written_at < since then 'after' when written_at > until then 'before' else 'during' end as seen
    from writings join releases on coalesce(lower(writings.cluster) = releases.cluster, true)
), nearest as (
    from sightings
    qualify (seen = 'during' or not bool_or(seen = 'during') over (partition by run_id, written_at))
        -- slurmdbd knows only 24.11 where the controller knows 24.11.7.
        and row_number() over (partition by run_id, written_at, seen order by
            if(seen = 'before', until, null) desc, if(seen = 'after', since, null),
            length(release) desc, since desc) = 1
), at_each_time as (
    select run_id, written_at, release, bool_or(seen = 'during') or count(*) = 2 as is_known from nearest group by all
)
select run_id, release, arg_min_null(is_known, coalesce(written_at, 'infinity')) as is_known
from at_each_time group by run_id, release
