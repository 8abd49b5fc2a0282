-- The server packs the rows, so that no Python runs for each. The order of the values is that of JOB_FIELDS.
-- The binary separator makes the value binary, so text arrives as the bytes that were stored.
select {opening} concat_ws({separator},
    j.job_db_inx, j.id_job, j.id_array_job, j.id_array_task, j.array_max_tasks, j.het_job_id, j.het_job_offset,
    j.id_user, j.state, j.time_submit, j.time_eligible, j.time_start, j.time_end, j.time_suspended, j.timelimit,
    j.nodes_alloc, a.id_assoc is not null,
    coalesce(j.array_task_str, ''), coalesce(j.nodelist, ''), j.tres_req, j.tres_alloc, coalesce(a.`user`, ''),
    j.job_name, if(a.acct <> '', cast(a.acct as binary), cast(coalesce(j.account, '') as binary)), j.`partition`,
    if(j.id_qos = 0, '', coalesce(q.name, 'Unknown')),
    if(j.id_resv = 0, '', coalesce((
        select r.resv_name from {resv_table} r where r.id_resv = j.id_resv
        order by abs(cast(r.time_start as signed) - cast(greatest(j.time_start, j.time_submit) as signed)) limit 1
    ), '')),
    coalesce({constraints}, ''), coalesce({submit_line}, ''),
    j.exit_code, j.wckey, coalesce(j.derived_es, '')) {closing}
from {job_table} j force index (primary)
left join {assoc_table} a on a.id_assoc = j.id_assoc
left join qos_table q on q.id = j.id_qos
where j.job_db_inx in ({keys})
