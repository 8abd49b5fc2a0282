/*
row = "A loaded run, selected or not, with its counts. The placeholders of orphan steps are left out."
kind = "view"
*/
select j.* exclude (cpus, nodes), coalesce(j.nodes, a.nodes) as nodes,
    if(j.alloc_set is null and state is distinct from 'PENDING', nullif(j.cpus, 0), a.cpus) as cpus,
    a.mem_mib, a.gpus, a.gpu_type, a.mps, a.shards, a.billing, a.text as alloc_tres_text, r.text as req_tres_text
from job_rows j left join tres_sets a on a.set_id = alloc_set left join tres_sets r on r.set_id = req_set
where not is_placeholder
