-- Packed like the jobs, in the order of STEP_FIELDS.
select {opening} concat_ws({separator},
    job_db_inx, id_step, step_het_comp, state, time_start, time_end, time_suspended, nodes_alloc, task_cnt,
    nodelist, tres_alloc, step_name, coalesce({submit_line}, ''), exit_code, {usage}) {closing}
from {step_table} force index (primary)
where job_db_inx in ({keys})
