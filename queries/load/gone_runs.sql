-- The stored runs that had not ended, and that the source no longer has though it was asked for them by id.
select run_id, job_number(job_id) as number, day_of(submit_time) as day
from stored_jobs stored
where not has_finished(state, end_time) and list_contains($clusters::varchar[], cluster) and job_id_raw is not null
    and not exists (
        from job_rows listed
        where listed.cluster = stored.cluster and listed.job_id_raw = stored.job_id_raw
            and (listed.submit_time = stored.submit_time or not stored.times_exact))
    and job_id not in (select job_id from problems where rejected and step is null and job_id is not null)
