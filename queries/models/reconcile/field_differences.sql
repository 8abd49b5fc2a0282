/*
row = "A field that differs between sacct and the tables, with the `reason` if it is legitimate."
kind = "view"
*/
with runs_without_association as (
    select run_id from tables_after where list_contains(table_notes, 'no-association')
), steps_ended_since_listing as (
    select run_id, step from tables_after cross join sacct_reading where step is not null and end_time > listed_at
), judged as (
    select run_id, step, cluster, job_id, account, field, f.listed, f.tables, changed_meanwhile, is_saved,
        listed_end is null
            and ('End' in (from listed_fields) or r.listed.State in ('PENDING', 'RUNNING', 'SUSPENDED'))
            as was_unfinished,
        -- The TRES of a job that was running then and still is should not have changed.
        end_time is not null or field not in ('ReqTRES', 'AllocTRES') or r.listed.State = 'PENDING' as can_have_moved_on
    from unequal_fields f join unequal_records r using (run_id, step) cross join sacct_reading
)
select 'records' as comparison, cluster, job_id, nullif(step, '') as step, account, field, listed, tables,
    case
        when changed_meanwhile then 'the record changed while it was read'
        when is_saved and was_unfinished and can_have_moved_on then 'the job had not ended when the file was written'
        when field = 'JobID' and contains(listed, '...') and starts_with(tables, split_part(listed, '...', 1))
            then 'sacct cut a long range of array tasks'
        when field = 'User' and run_id in (from runs_without_association)
            then 'the job has no association, so each host names its uid'
        when field in ('JobName', 'SubmitLine', 'Constraints') and ascii_only(listed) = ascii_only(tables)
            then 'slurmdbd''s connection converts the text''s encoding'
        when is_saved and field in ('Start', 'End', 'State', 'Elapsed', 'Suspended')
            and (run_id, judged.step) in (select (run_id, step) from steps_ended_since_listing)
            then 'the step had not ended when the file was written'
    end as reason
from judged
