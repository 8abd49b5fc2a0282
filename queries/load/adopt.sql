-- A run keeps its stored id when one of the two lacks JobIDRaw, or its submit time lies in the hour of a clock change.
with fresh as not materialized (
    select rowid as fresh_row, * from job_rows where listing >= 0
), stored as not materialized (
    from job_rows where listing < 0
), pairs as (
    select fresh_row, stored.run_id as stored_id,
        fresh.submit_time = stored.submit_time as has_same_submit,
        fresh.job_id_raw = stored.job_id_raw as has_same_raw_id,
        fresh.job_id_raw is null or stored.job_id_raw is null as lacks_raw_id,
        fresh.db_index = stored.db_index as has_same_index,
        abs(seconds_between(fresh.submit_time, stored.submit_time)) = 3600
            and not (fresh.times_exact and stored.times_exact) as may_be_other_hour,
        -- An hourly scrontab job has a run at both times.
        fresh.run_id not in (select run_id from stored) and stored.run_id not in (select run_id from fresh)
            as both_are_unpaired,
        'REQUEUED' in (stored.state, fresh.state) is true
            and not look_alike(fresh.submit_time, stored.submit_time, $zone) as may_be_next_run
    from fresh join stored on fresh.job_id = stored.job_id and fresh.cluster is not distinct from stored.cluster
    where fresh.run_id <> stored.run_id
)
update job_rows set run_id = stored_id from pairs
where job_rows.rowid = fresh_row and (
    has_same_submit and lacks_raw_id
    or (has_same_submit and has_same_raw_id or may_be_other_hour)
        and coalesce(has_same_index, both_are_unpaired and not may_be_next_run));
