/*
row = "A run that has a final State and no End, and whose Elapsed counts on: up to its reading, or past its limit."
*/
select run from job_rows j join listings using (listing)
where end_time is null and start_time is not null and times_exact and has_finished(state, end_time)
    and state not in ('REVOKED', 'COMPLETING', 'CONFIGURING', 'STOPPED', 'SIGNALING', 'STAGE_OUT')
    -- A file may only lack the column.
    and (is_live(j.source) or last_end is not null)
    and (reached_s(start_time, elapsed_s, suspended_s) >= epoch(latest) - step_cleanup_s()
        or elapsed_s > nullif(time_limit_s, 0) + step_cleanup_s())
