-- The first new run of which it cannot be told whether it is already stored. The audit is then refused.
with old as (from job_rows where listing < 0),
new as (from job_rows where selected and run_id not in (select run_id from old)),
doubts as (
    select new.job_id, if(old.submit_time is null, 'undated', 'shifted') as doubt, old.submit_time as stored_time,
        new.submit_time as new_time, seconds_between(old.submit_time, new.submit_time) as shift
    from new join old on new.job_id = old.job_id and new.cluster is not distinct from old.cluster
    where old.submit_time is null or shift <> 0 and coalesce(
        new.db_index = old.db_index,
        -- Without DBIndex: the same run, moved by what two time zones can differ, which is whole quarter hours.
        shift % 900 = 0 and abs(shift) <= widest_zone_gap_s() and old.state is not distinct from new.state
            and seconds_between(old.start_time, new.start_time) = shift
            and seconds_between(old.end_time, new.end_time) = shift
            -- The runs of a scrontab job are as regular as that, but each is submitted as the one before ends.
            and (old.state is distinct from 'REQUEUED' or old.times_exact and new.times_exact
                and abs(shift) + 60 < seconds_between(old.submit_time, old.end_time)))
    union all by name
    select new.job_id, 'range' as doubt
    from new join old on job_number(new.job_id) = job_number(old.job_id) and new.submit_time = old.submit_time
        and new.cluster is not distinct from old.cluster
    where contains(old.job_id, '[') and (new.job_id_raw is null or old.job_id_raw is null)
)
from doubts order by job_id limit 1
