-- Finds the runs and steps that were observed more than once.

create table same_runs as
select run, first_run from (
    select run, min(run) over (partition by run_id) as first_run
    from job_rows where run_id in (select run_id from job_rows group by run_id having count(*) > 1)
);

-- Where a job was purged and its steps were not, those are read again without it.
create table repeated_steps as
select run, step, count(*) filter (listing >= 0) as times from step_rows
where run not in (select run from same_runs) group by run, step having count(*) > 1;

create table steps_listed_twice as from repeated_steps where times > 1;

update job_rows set run = first_run from same_runs where job_rows.run = same_runs.run and first_run <> job_rows.run;
update step_rows set run = first_run from same_runs where step_rows.run = same_runs.run and first_run <> step_rows.run;

create table repeated_runs as select first_run as run from same_runs union select run from repeated_steps;

create table changes (
    run bigint, step varchar, field varchar, tres varchar, old_value varchar, new_value varchar,
    old_observed_at timestamptz, new_observed_at timestamptz, is_by_requeue boolean
);

create table seen_running (run bigint, ran_s double);

create table merge_counts as
select (
    select count(*) - count(distinct run) from job_rows
    where listing >= 0 and not is_placeholder and run in (from repeated_runs)
) + (
    select count(*) - count(distinct (run, step)) from step_rows where listing >= 0 and run in (from repeated_runs)
) as rows_merged;
