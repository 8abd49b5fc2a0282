-- Corrects the `run_id` of runs that their raw id and submit time do not identify.

-- Tasks that ran under one raw id are not one run, whatever wrote the file.
update job_rows set run_id = run_id || ':' || job_id
where contains(job_id, '_') and node_list is not null and (listing, run_id) in (
    select (listing, run_id) from job_rows where contains(job_id, '_') and node_list is not null
    group by listing, run_id having count(distinct job_id) > 1
);

-- A listing without JobIDRaw names an array task or a component differently from one with it.
update job_rows set run_id = known.run_id
from (from job_rows where job_id_raw is not null and exists (from job_rows where job_id_raw is null)) known
where job_rows.job_id_raw is null and job_rows.job_id = known.job_id and job_rows.submit_time = known.submit_time
    and job_rows.cluster is not distinct from known.cluster;

-- Without Submit, a run is known by its id and Start. One that was resized or requeued in its first second shares both
-- with the run that follows it.
update job_rows set run_id = known.run_id
from (
    with started as (
        from job_rows
        where start_time is not null and not is_placeholder and exists (from job_rows where submit_time is null)
            and not coalesce(state in ('RESIZING', 'REQUEUED', 'PREEMPTED', 'NODE_FAIL')
                and end_time = start_time, false)
    )
    select undated.run, arg_min(other.run_id, (other.submit_time is null, other.seq)) as run_id
    from started undated
    join started other on undated.job_id = other.job_id and undated.start_time = other.start_time
        and undated.cluster is not distinct from other.cluster
    where undated.submit_time is null and coalesce(undated.db_index = other.db_index, true)
    group by undated.run
) known
where job_rows.run = known.run;
