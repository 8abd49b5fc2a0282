/*
row = """
A release that may have written a run. `is_known` if the cluster ran it at the run's start; otherwise it is the \
last one seen before then, or the first one after."""
kind = "macro"
parameters = ["runs_table"]
*/
with sightings as (
    select run_id, release, since, until, coalesce(start_time, submit_time, end_time, until) as written_at,
        case when written_at < since then 'after' when written_at > until then 'before' else 'during' end as seen
    from query_table(runs_table) run join releases
        on coalesce(lower(run.cluster) = releases.cluster, true)
), nearest as (
    from sightings
    qualify (seen = 'during' or not bool_or(seen = 'during') over (partition by run_id))
        -- slurmdbd knows only 24.11 where the controller knows 24.11.7.
        and row_number() over (partition by run_id, seen order by
            if(seen = 'before', until, null) desc, if(seen = 'after', since, null),
            length(release) desc, since desc) = 1
)
select run_id, release, bool_or(seen = 'during') or count(*) = 2 as is_known from nearest group by run_id, release
