/*
row = "A GRES that a distinct command line names, beside the counts of a distinct record."
*/
with named_counts as materialized (
    select set_id, tres, count, rounding from tres_counts where tres in (select tres from line_gres)
)
select cases.*, g.* exclude (request), tres_name(g.tres) as name, tres_type(g.tres) as type,
    r.count as requested, a.count as allocated, coalesce(r.rounding, 0) + coalesce(a.rounding, 0) as rounding,
    req.nodes as requested_nodes, coalesce(per_node * req.nodes, asked) as asked_at_first,
    -- A script's directive can raise a count per task, and its --gres replaces the line's --gpus-per-node.
    option in ('--gres', '--gpus') as is_exact
from (select distinct request, req_set, alloc_set from job_requests) cases join line_gres g using (request)
left join tres_sets req on req.set_id = req_set
left join named_counts r on r.set_id = req_set and r.tres = g.tres
left join named_counts a on a.set_id = alloc_set and a.tres = g.tres
