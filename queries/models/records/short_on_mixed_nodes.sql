/*
row = """
A run on both typed and untyped nodes whose total of a GRES can be that of the untyped ones alone. Without a \
description, it lacks just its typed entries, and the records show an untyped node."""
*/
with short_of_their_types as materialized (
    select run, run_id, cluster, node_set, name, allocated, typed
    from request_differences anti join placed_runs using (run)
    join (select set_id as alloc_set, name, typed from gres_sums) using (alloc_set, name)
    where type is null and allocated_nodes > 1 and allocated + typed = requested
), on_one_node as (
    select cluster, node_list as node, name, typed, start_time from job_rows join gres_sums on set_id = alloc_set
    where exists (from short_of_their_types) and node_set in (select node_set from node_sets where hosts = 1)
), first_typed as (
    select cluster, name, min(start_time) as tracked_since from job_rows join gres_sums on set_id = alloc_set
    where exists (from short_of_their_types) and typed > 0 group by all
), untyped_nodes as (
    -- A record from before the types were tracked shows nothing.
    select own.cluster, node, own.name from on_one_node own
    join first_typed f on f.name = own.name and f.cluster is not distinct from own.cluster
    group by all having count(typed) = 0 and bool_or(start_time >= tracked_since)
)
select run, name as tres, if(slurm_version is null, 'warning', severity) as mixed_severity from mixed_runs
where may_undercount and total <= untyped
union
select run, name, 'warning' from short_of_their_types
where allocated <> typed
    -- The job that showed the untyped node need not be read again with it.
    or run_id in (select run_id from stored_findings where bug_id = 'untyped-gres-undercount' and status <> 'resolved')
union
select run, s.name, 'warning' from hosts_of('short_of_their_types') s
join untyped_nodes u on u.node = s.node and u.name = s.name and u.cluster is not distinct from s.cluster
