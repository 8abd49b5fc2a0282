-- A spreadsheet saves step 12.0 as job 12. This finds the first row of a listing that seems to have been such a step.
with numbered as (
    select *, "user" is not null or "partition" is not null or coalesce(req_set <> $no_tres, false) as is_surely_job
    from job_rows where listing = $listing and job_id = job_number(job_id)
), pairs as (
    select step.seq, step.job_id, job.is_surely_job as lacks_what_jobs_have,
        step.submit_time = job.submit_time and step.alloc_set is not distinct from job.alloc_set as is_listed_again,
        -- A step starts as it is submitted, and within its job. Another run of a job that has ended does not.
        coalesce(step.submit_time = step.start_time, true) and step.account is not distinct from job.account
            and coalesce(job.submit_time, job.start_time) < step.start_time
            and step.start_time >= job.start_time and step.start_time < job.end_time
            and coalesce(job.state, '') not in ('RESIZING', 'REQUEUED', 'PREEMPTED', 'NODE_FAIL') as starts_within
    from numbered job join numbered step on job.job_id = step.job_id and job.cluster is not distinct from step.cluster
    where not step.is_surely_job and step.seq <> job.seq
)
select seq, job_id from pairs
where (lacks_what_jobs_have or starts_within) and is_listed_again is not true
    and not exists (from step_rows semi join numbered using (run) where step = '0')
order by seq limit 1
