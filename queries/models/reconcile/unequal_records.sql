/*
row = "A job or step on which sacct (`listed`) and the tables (`tables`) disagree, or that one lacks."
*/
with selected_in_tables as (
    select run_id, coalesce(step, '') as step from tables_before where selected
), pairs as (
    select run_id, step, l.fields as listed, t.fields as tables, l.end_time as listed_end,
        coalesce(t.cluster, l.cluster) as cluster, coalesce(t.job_id, l.job_id) as job_id,
        coalesce(t.account, l.account) as account, t."user", t.submit_time, t.start_time, t.end_time
    from compared_fields('sacct_records') l full join compared_fields('tables_after') t using (run_id, step)
    where l.fields is distinct from t.fields
        and (l.selected or (run_id, step) in (select (run_id, step) from selected_in_tables))
)
select pairs.*, before.fields is distinct from pairs.tables as changed_meanwhile
from pairs left join compared_fields('tables_before') before using (run_id, step)
