/*
row = """
A record that a resize closed, over which the start of a later record was written. Its Eligible is then the time of \
the resize."""
*/
with closed as materialized (
    select run, cluster, job_id, eligible_time, alloc_set from job_rows
    where state = 'RESIZING' and times_exact and eligible_time >= end_time
        and eligible_time > greatest(submit_time, start_time)
)
-- One that differs from that record has been repaired.
select run from closed
anti join job_rows later on later.job_id = closed.job_id and later.cluster is not distinct from closed.cluster
    and later.submit_time = closed.eligible_time and later.alloc_set <> closed.alloc_set
