-- A run keeps its stored id when one of the two lacks JobIDRaw, or its submit time lies in the hour of a clock change.
update job_rows set run_id = stored.run_id
from (from job_rows where listing < 0) stored
where job_rows.listing >= 0 and job_rows.job_id = stored.job_id and job_rows.cluster is not distinct from stored.cluster
    and job_rows.run_id <> stored.run_id and (
        job_rows.submit_time = stored.submit_time and (job_rows.job_id_raw is null or stored.job_id_raw is null)
        or (
            job_rows.submit_time = stored.submit_time and job_rows.job_id_raw = stored.job_id_raw
            or abs(seconds_between(job_rows.submit_time, stored.submit_time)) = 3600
                and not (job_rows.times_exact and stored.times_exact)
        ) and coalesce(
            job_rows.db_index = stored.db_index,
            -- An hourly scrontab job has a run at both times.
            job_rows.run_id not in (select run_id from job_rows where listing < 0)
                and stored.run_id not in (select run_id from job_rows where listing >= 0)
                and ('REQUEUED' in (stored.state, job_rows.state) is not true
                    or look_alike(job_rows.submit_time, stored.submit_time, $zone))));
