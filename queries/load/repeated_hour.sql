-- A scrontab job can be requeued at the same local time in both of the hours that autumn repeats.
update job_rows later
set run_id = run_id_of(later.cluster, later.job_id_raw, later.job_id, later.submit_time + to_hours(1), later.seq)
from (from job_rows where state = 'REQUEUED') earlier
where later.run_id = earlier.run_id and later.listing >= 0 and not later.times_exact
    and timezone($zone, later.submit_time) = timezone($zone, later.submit_time + to_hours(1))
    and coalesce(
        later.db_index > earlier.db_index,
        later.start_time > earlier.start_time
            and later.submit_time + to_hours(1) between earlier.end_time and later.start_time);
