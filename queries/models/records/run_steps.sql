/*
row = "A loaded step, with its counts and its job's identity."
kind = "view"
*/
select s.* exclude (cpus, nodes), coalesce(s.nodes, a.nodes) as nodes,
    if(s.alloc_set is null, nullif(s.cpus, 0), a.cpus) as cpus,
    a.mem_mib, a.gpus, a.gpu_type, a.mps, a.shards, a.billing, a.text as alloc_tres_text,
    j.run_id, j.cluster, j.job_id, j.job_id_raw, j.db_index, j."user", j.account, j."partition", j.submit_time,
    j.selected
from step_rows s join job_rows j using (run) left join tres_sets a on a.set_id = s.alloc_set
