-- An `ask` is one component of a command line on so many nodes. `asks` has its options and `asked_gres` its counts.
create table record_requests as
select run, step, ask from record_lines r join asks a
    on r.line = a.line and r.nodes = a.nodes and coalesce(r.component, -1) = coalesce(a.component, -1);

-- `line_severity` is the severity of a difference that only the line shows: a filter or an update may have changed the request.
create table job_requests as
with lines as (
    select run, run_id, j.cluster, job_id, submit_time, req_set, alloc_set, a.* exclude (line, component),
        state is not distinct from 'RESIZING' or run in (from resized_runs) as was_resized,
        is_deferred or seconds_between(submit_time, start_time) > 3 or coalesce(eligible_time > submit_time + to_seconds(1), false)
            as has_waited,
        (select bool_or(has_filters) from submit_filters f where coalesce(lower(f.cluster) = lower(j.cluster), true)) as has_filters
    from record_requests join asks a using (ask) join job_rows j using (run) where step is null
)
select *, case
    when has_waited or has_filters then 'info'
    when not has_filters and submit_time is not null and has_waited is not null then 'error'
    else 'warning'
end as line_severity
from lines;

-- Each GRES that a job's line names, with the counts of its record.
create table job_request_counts as
with counts as materialized (select set_id, tres, count, rounding from tres_counts where tres in (select tres from asked_gres))
select cases.*, g.* exclude (ask), tres_name(g.tres) as name, tres_type(g.tres) as type, r.count as requested, a.count as allocated,
    coalesce(r.rounding, 0) + coalesce(a.rounding, 0) as rounding, req.nodes as requested_nodes,
    coalesce(per_node * req.nodes, asked) as asked_at_first,
    -- A script's directive can raise a count per task, and its --gres replaces the line's --gpus-per-node.
    option in ('--gres', '--gpus') as is_exact
from (select distinct ask, req_set, alloc_set from job_requests) cases join asked_gres g using (ask)
left join tres_sets req on req.set_id = req_set
left join counts r on r.set_id = req_set and r.tres = g.tres
left join counts a on a.set_id = alloc_set and a.tres = g.tres;

create view job_gres_asked as
select j.*, c.* exclude (ask, req_set, alloc_set),
    -- `scontrol update NumNodes` leaves ReqTRES with the count for the nodes from before.
    coalesce(allocated = asked and requested % nullif(per_node, 0) = 0 and nodes_asked is distinct from nodes
        and (has_waited or option = '--gpus-per-node'), false) as may_be_stale
from job_requests j join job_request_counts c
    on j.ask = c.ask and j.alloc_set = c.alloc_set and coalesce(j.req_set, -1) = coalesce(c.req_set, -1);

create table step_requests as
select run, run_id, step, s.alloc_set, job_alloc_set, job_req_set, tasks, a.* exclude (line, component),
    coalesce(submit_line = job_submit_line, false) as made_the_job,
    job_state is not distinct from 'RESIZING' or run in (from resized_runs) as was_resized
from record_requests join asks a using (ask) join job_steps s using (run, step);

-- Slurm can give a job fewer CPUs than --cpus-per-gpu asks: on several nodes, and one core under --overcommit.
create macro may_be_short_of_cpus(allocated, wanted, requested, nodes) as
    coalesce(requested, 0) < wanted and (nodes > 1 or allocated <= 2);

create macro not_tracked(name) as name || ' is not tracked by AccountingStorageTRES';
