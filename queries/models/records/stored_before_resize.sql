/*
row = """
A stored record that a resize closed, of which this audit has read only the next. That can show whether its times \
are right."""
kind = "view"
*/
select run, run_id from job_rows earlier
semi join (from job_rows where selected and was_read) later on later.job_id = earlier.job_id
    and later.cluster is not distinct from earlier.cluster and later.submit_time = earlier.end_time
where state = 'RESIZING' and not was_read
