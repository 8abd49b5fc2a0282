-- Marks the times of a listing that sacct -T has cut.

-- Only sacct -T gives an end to an unfinished job, or to one that was still waiting at its window's end.
create or replace table truncated as
from listings where listing = $listing and exists (
    from job_rows where listing = $listing and (
        state in ('RUNNING', 'PENDING', 'SUSPENDED') and end_time is not null
        or end_time = last_end and start_time > end_time and coalesce(elapsed_s, 0) = 0)
) and may_be_truncated;

update job_rows set times_exact = false, start_time = if(state = 'PENDING', null, start_time),
    end_time = if(has_finished(state, end_time), end_time, null),
    suspended_s = coalesce(suspended_s, implied_suspension_s(start_time, end_time, elapsed_s))
from truncated t where job_rows.listing = t.listing and (start_time = t.first_start or end_time = t.last_end);

update step_rows set times_exact = false, end_time = if(has_finished(state, end_time), end_time, null)
from truncated t where step_rows.listing = t.listing and (start_time = t.first_start or end_time = t.last_end);
