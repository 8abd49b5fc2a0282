update job_rows set elapsed_s = greatest(0, seconds_between(start_time, end_time) - coalesce(suspended_s, 0))
where elapsed_s is null and start_time is not null and end_time is not null;

update step_rows set elapsed_s = greatest(0, seconds_between(start_time, end_time) - coalesce(suspended_s, 0))
where elapsed_s is null and start_time is not null and end_time is not null;

-- Every loaded run and step, selected or not, with the numbers that tie the working tables together.
create view runs as
select j.* exclude (cpus, nodes), coalesce(j.nodes, a.nodes) as nodes,
    if(j.alloc_set is null and state is distinct from 'PENDING', nullif(j.cpus, 0), a.cpus) as cpus,
    a.mem_mib, a.gpus, a.gpu_type, a.mps, a.shards, a.billing, a.text as alloc_tres_text, r.text as req_tres_text
from job_rows j left join tres_sets a on a.set_id = alloc_set left join tres_sets r on r.set_id = req_set
where not is_placeholder;

create view run_steps as
select s.* exclude (cpus, nodes), coalesce(s.nodes, a.nodes) as nodes,
    if(s.alloc_set is null, nullif(s.cpus, 0), a.cpus) as cpus,
    a.mem_mib, a.gpus, a.gpu_type, a.mps, a.shards, a.billing, a.text as alloc_tres_text,
    j.run_id, j.cluster, j.job_id, j.job_id_raw, j.db_index, j."user", j.account, j."partition", j.submit_time, j.selected
from step_rows s join job_rows j using (run) left join tres_sets a on a.set_id = s.alloc_set;
