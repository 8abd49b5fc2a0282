/*
row = """
A run that `sacctmgr show runawayjobs` has closed. That ends a job at the last of its submit, eligible and start \
times, and leaves its steps open."""
*/
with instant_runs as materialized (
    from runs
    where state in ('COMPLETED', 'FAILED') and end_time = greatest(submit_time, eligible_time, start_time)
        and times_exact and (source = 'file' or seconds_between(end_time, observed_at) > orderly_cleanup_s())
), runs_with_open_steps as (
    select run from open_steps
    except
    select run from step_rows where step = 'batch' and not list_contains(table_notes, 'left-open')
    union
    -- sacct gives an open step its job's end, so it takes a step that started later, or ran on, to show this.
    select run from instant_runs j join step_rows s using (run)
    where s.start_time > j.end_time and s.end_time = j.end_time
        or seconds_between(j.end_time, s.start_time) > clock_skew_s()
        or seconds_between(j.end_time, s.end_time) > step_cleanup_s()
), runs_between_resizes as (
    -- The job went on in a record that a later resize opened.
    select own.run from instant_runs own
    semi join job_rows earlier on earlier.job_id = own.job_id and earlier.cluster is not distinct from own.cluster
        and earlier.state = 'RESIZING' and earlier.end_time = own.submit_time
    semi join job_rows later on later.job_id = own.job_id and later.cluster is not distinct from own.cluster
        and later.submit_time > own.submit_time and later.start_time <= later.submit_time
        and later.run not in (select run from step_kinds where has_opening_step)
), runs_seen_running as (
    select run from seen_running where ran_s > time_to_arrive_s()
    union
    -- After the first audit that sees it closed, only the finding is left of the open record.
    select run from instant_runs where run_id in (
        select run_id from stored_findings where check_id = 'runaway-closed' and witness is not null)
)
select run, run_id, run in (from runs_seen_running) as was_seen_running,
    run in (from runs_seen_running union from runs_with_open_steps union from runs_between_resizes) as had_started
from instant_runs
where had_started or node_list is null and state = 'COMPLETED' and alloc_tres_text = ''
    and req_tres_text <> '' and not contains(req_tres_text, 'bb/')
