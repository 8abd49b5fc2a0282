-- Finds the runs and steps that were observed more than once.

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
