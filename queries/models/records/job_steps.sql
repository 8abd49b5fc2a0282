/*
row = "A step, with its job's columns as `job_*`."
kind = "view"
*/
select s.*, j.run_id, j.state as job_state, j.submit_time as job_submit_time, j.start_time as job_start_time,
    j.end_time as job_end_time, j.times_exact and s.times_exact as all_times_exact, j.suspended_s as job_suspended_s,
    j.node_list as job_node_list, j.node_set as job_node_set, j.alloc_set as job_alloc_set, j.req_set as job_req_set,
    j.submit_line as job_submit_line,
    -- 26.05 leaves the steps that start after a resize on the record that the resize closed.
    coalesce(j.state = 'RESIZING' and s.start_time >= j.end_time, false) as is_after_resize
from step_rows s join job_rows j using (run)
where not is_placeholder
