/*
row = "A TRES string, with the record and the field in which it stands."
kind = "view"
*/
select run_id, null::varchar as step, 'ReqTRES' as field, req_set as set_id from job_rows
union all
select run_id, null, 'AllocTRES', alloc_set from job_rows
union all
select run_id, step, 'AllocTRES', s.alloc_set from step_rows s join job_rows using (run)
