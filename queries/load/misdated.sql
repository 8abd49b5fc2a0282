-- A store of format 1 can have an `observed_at` in the future, taken from a wrong time in a file. It would beat every
-- later reading, so it becomes the run's own latest time.
update job_rows
set observed_at = list_max([time for time in [submit_time, start_time, end_time] if time <= $latest_credible])
where listing < 0 and observed_at > $latest_credible;

update step_rows set observed_at = list_max([time for time in [start_time, end_time] if time <= $latest_credible])
where listing < 0 and observed_at > $latest_credible;
