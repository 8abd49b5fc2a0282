/*
row = """
A run on both typed and untyped nodes whose total of a GRES can be that of the untyped ones alone. Without a \
description, it lacks just its typed entries, and the records show an untyped node."""
*/
with short_of_their_types as materialized (
    select run, cluster, node_set, name, allocated, typed from request_differences anti join placed_runs using (run)
    join (select set_id as alloc_set, name, typed from gres_sums) using (alloc_set, name)
    where type is null and allocated_nodes > 1 and allocated + typed = requested
), untyped_nodes as (
    select distinct cluster, node_list as node, name from job_rows join gres_sums on set_id = alloc_set
    where typed is null and untyped > 0 and exists (from short_of_their_types)
)
select run, name as tres, if(slurm_version is null, 'warning', severity) as mixed_severity from mixed_runs
where may_undercount and total <= untyped
union
select run, name, 'warning' from short_of_their_types where allocated <> typed
union
select run, s.name, 'warning' from hosts_of('short_of_their_types') s
join untyped_nodes u on u.node = s.node and u.name = s.name and u.cluster is not distinct from s.cluster
