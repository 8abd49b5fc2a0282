/*
row = "A run whose steps are listed, and none of which is a batch step."
*/
select run, numbered_steps from job_rows left join step_kinds using (run) where steps_listed and has_batch is not true
