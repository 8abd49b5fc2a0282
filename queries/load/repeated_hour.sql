-- A scrontab job can be requeued at the same local time in both of the hours that autumn repeats. The run that is
-- stored, or else the earlier one, keeps the id.
update job_rows renamed
set run_id = run_id_of(
    renamed.cluster, renamed.job_id_raw, renamed.job_id, renamed.submit_time + to_hours(1), renamed.seq)
from job_rows kept
where renamed.run_id = kept.run_id and renamed.listing >= 0
    -- A stored run of the second hour has the first hour's id if a local time was all that was known of it.
    and (not renamed.times_exact or kept.listing < 0 and (not kept.times_exact or kept.start_time <> renamed.start_time))
    and 'REQUEUED' in (kept.state, renamed.state)
    and look_alike(renamed.submit_time, renamed.submit_time + to_hours(1), $zone)
    and coalesce(
        renamed.db_index > kept.db_index or renamed.db_index < kept.db_index and kept.listing < 0,
        renamed.start_time > kept.start_time
            and renamed.submit_time + to_hours(1) between kept.end_time and renamed.start_time);
