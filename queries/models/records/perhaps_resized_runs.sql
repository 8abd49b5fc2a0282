/*
row = """
A run that a resize opened, or that may be one whose earlier record was not listed. Such a run has no batch step, \
and its step numbers go on from the record before."""
*/
select later.run, true as has_earlier_record
from job_rows later join job_rows earlier
    on later.job_id = earlier.job_id and later.cluster is not distinct from earlier.cluster and later.run <> earlier.run
where (earlier.state = 'RESIZING' or earlier.state is null)
    and coalesce(later.submit_time = earlier.end_time, later.submit_time > earlier.submit_time, later.seq > earlier.seq)
union
select later.run, true from job_rows later
semi join overwritten_by_next earlier on later.job_id = earlier.job_id
    and later.cluster is not distinct from earlier.cluster and later.submit_time = earlier.resized_at
union
-- A repair of its hours can have moved the earlier record's End.
select later.run, false
from job_rows later semi join (from job_rows where state = 'RESIZING') earlier
    on later.job_id = earlier.job_id and later.cluster is not distinct from earlier.cluster
    and later.submit_time > earlier.submit_time
where later.run not in (select run from step_kinds where has_opening_step)
union
-- The earlier record ended at this one's Submit, so a window can have cut it only if no listed job ended before then.
select run, false
from job_rows
where source = 'file' and start_time <= submit_time and run not in (select run from step_kinds where has_opening_step)
    and (start_time < submit_time
        or submit_time < coalesce((select min(end_time) from job_rows where was_read), 'infinity'))
