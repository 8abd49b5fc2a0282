-- What the tables show and sacct hides, one token to a row. `value` is what follows a token's colon.
create view noted as
select run, step, split_part(note, ':', 1) as note, nullif(split_part(note, ':', 2), '') as value
from (
    select run, null as step, unnest(table_notes) as note from job_rows where len(table_notes) > 0
    union all
    select run, step, unnest(table_notes) from step_rows where len(table_notes) > 0
);

create table open_steps as select run, step from step_rows where list_contains(table_notes, 'left-open');

-- `sacctmgr show runawayjobs` ends a job at the last of its submit, eligible and start times, and leaves its steps open.
create view closed_runaways as
from runs
where table_notes is not null and state in ('COMPLETED', 'FAILED') and end_time = greatest(submit_time, eligible_time, start_time)
    and end_time < observed_at - to_seconds(60) and if(
        node_list is null,
        state = 'COMPLETED' and alloc_tres_text = '' and req_tres_text <> '' and not contains(req_tres_text, 'bb/'),
        run in (select run from open_steps) and run not in (
            select run from step_rows where step = 'batch' and not list_contains(table_notes, 'left-open')));
