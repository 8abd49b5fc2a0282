/*
row = "A run that scontrol shows, with its record's TRES."
*/
select s.*, run_id, state, req_set, alloc_set
from shown_runs s join job_rows using (run) join tres_sets on set_id = alloc_set
-- Without a submit time, the record could be of another run of a job that has had several.
where text <> '' and (submit_time is not null or not has_earlier_runs and state is distinct from 'RESIZING')
