/*
row = "A run that has no batch step, with what `step_kinds` says of it."
*/
select run, has_batch, numbered_steps from job_rows left join step_kinds using (run) where has_batch is not true
