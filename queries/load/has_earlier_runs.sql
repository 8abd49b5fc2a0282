-- Whether this audit has read an earlier run of a requeued job, which is what sacct leaves out without -D.
select exists (
    from job_rows earlier
    where was_read and (state = 'REQUEUED' or state is distinct from 'RESIZING' and exists (
        from job_rows later
        where later.job_id = earlier.job_id and later.cluster is not distinct from earlier.cluster
            and later.submit_time > earlier.submit_time)))
