-- A listing without Elapsed still tells it by Start, End and Suspended.
update job_rows set elapsed_s = greatest(0, seconds_between(start_time, end_time) - coalesce(suspended_s, 0))
where elapsed_s is null and start_time is not null and end_time is not null;

update step_rows set elapsed_s = greatest(0, seconds_between(start_time, end_time) - coalesce(suspended_s, 0))
where elapsed_s is null and start_time is not null and end_time is not null;
