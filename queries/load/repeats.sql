-- Finds the runs and steps that were observed more than once.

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

create table same_runs as
select run, first_run from (
    select run, min(run) over (partition by run_id) as first_run
    from job_rows where run_id in (select run_id from job_rows group by run_id having count(*) > 1)
);

create table steps_listed_twice as
select run, step, count(*) as times from step_rows
where listing >= 0 and run not in (select run from same_runs) group by run, step having count(*) > 1;

update job_rows set run = first_run from same_runs where job_rows.run = same_runs.run and first_run <> job_rows.run;
update step_rows set run = first_run from same_runs where step_rows.run = same_runs.run and first_run <> step_rows.run;

create table repeated_runs as select first_run as run from same_runs union select run from steps_listed_twice;

create table changes (
    run bigint, step varchar, field varchar, tres varchar, old_value varchar, new_value varchar,
    old_observed_at timestamptz, new_observed_at timestamptz
);

create table merge_counts as
select (
    select count(*) - count(distinct run) from job_rows
    where listing >= 0 and not is_placeholder and run in (from repeated_runs)
) + (
    select count(*) - count(distinct (run, step)) from step_rows where listing >= 0 and run in (from repeated_runs)
) as rows_merged;
