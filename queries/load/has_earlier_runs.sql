-- Whether this audit has read an earlier run of a requeued job, which is what sacct leaves out without -D.
select exists (
    from job_rows earlier join job_rows later using (job_id)
    where earlier.was_read and earlier.state is distinct from 'RESIZING' and later.submit_time > earlier.submit_time
        and later.cluster is not distinct from earlier.cluster)
