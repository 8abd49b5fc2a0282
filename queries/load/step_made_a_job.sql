-- A spreadsheet saves step 12.0 as job 12. This finds the first row of a listing that seems to have been such a step.
with numbered as (
    select *, "user" is not null or "partition" is not null or coalesce(req_set <> $no_tres, false) as is_surely_job
    from job_rows where listing = $listing and job_id = job_number(job_id)
)
select step.seq, step.job_id
from numbered job join numbered step on job.job_id = step.job_id and job.cluster is not distinct from step.cluster
where not step.is_surely_job and (
    job.is_surely_job
    -- Without the columns that only jobs have, the times tell: a job's last run has no other begin within it.
    or coalesce(job.state, '') not in ('RESIZING', 'REQUEUED', 'PREEMPTED', 'NODE_FAIL', 'REVOKED')
        and coalesce(job.submit_time < step.submit_time, job.start_time < step.start_time)
        and step.start_time >= job.start_time and step.start_time < job.end_time)
order by step.seq limit 1
