/*
row = "A run of which only steps are recorded."
*/
select run from job_rows where is_placeholder
