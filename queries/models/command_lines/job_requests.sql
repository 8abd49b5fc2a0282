/*
row = """
What a job's command line asks for. `line_severity` is that of a difference which only the line shows, since a \
filter or an update may have changed the request."""
*/
with lines as (
    select run, run_id, j.cluster, job_id, submit_time, req_set, alloc_set, a.* exclude (line, component),
        perhaps.run is not null as may_be_resized,
        state is not distinct from 'RESIZING' or run in (from resized_runs)
            or may_be_resized and coalesce(a.nodes < nodes_asked, false) as was_resized,
        is_deferred or seconds_between(submit_time, start_time) > time_to_update_s()
            or coalesce(seconds_between(submit_time, eligible_time) > 1, false) as has_waited,
        (select bool_or(has_filters) from submit_filters f where coalesce(lower(f.cluster) = lower(j.cluster), true))
            as has_filters
    from record_requests join line_requests a using (request) join job_rows j using (run)
    left join (select distinct run from perhaps_resized_runs) perhaps using (run)
    where step is null and a.nodes > 0
)
select *, case
    when has_waited or has_filters then 'info'
    when not has_filters and submit_time is not null and has_waited is not null then 'error'
    else 'warning'
end as line_severity
from lines
