-- An earlier release took a file to be read at its latest time, even one far in the future, and so let it beat every
-- later reading. All that is known is that a run was read after its own times.
update job_rows
set observed_at = list_max([time for time in [submit_time, start_time, end_time] if time <= $latest_credible])
where listing < 0 and observed_at > $latest_credible;

update step_rows set observed_at = list_max([time for time in [start_time, end_time] if time <= $latest_credible])
where listing < 0 and observed_at > $latest_credible;
