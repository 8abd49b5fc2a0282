/*
row = "Something that slurmdbd's row of a job or step shows and sacct hides, with its `value`."
kind = "view"
*/
with notes as (
    select run, null as step, unnest(table_notes) as text from job_rows where len(table_notes) > 0
    union all
    select run, step, unnest(table_notes) from step_rows where len(table_notes) > 0
)
select run, step, split_part(text, ':', 1) as note, nullif(split_part(text, ':', 2), '') as value from notes
