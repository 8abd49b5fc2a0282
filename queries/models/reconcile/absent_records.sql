/*
row = "A job or step that only sacct or only the tables have, with the `reason` if that is legitimate."
kind = "view"
*/
with jobs_in_tables as (
    select run_id, eligible_time from tables_after where step is null
), changed_jobs as (
    select run_id from unequal_records where step = '' and changed_meanwhile
), listed_users as (
    select distinct "user" from sacct_records where "user" is not null
)
select 'records' as comparison, r.cluster, r.job_id, nullif(r.step, '') as step, r.account, 'record' as field,
    if(r.listed is null, 'absent', 'present') as listed, if(r.tables is null, 'absent', 'present') as tables,
    case
        when changed_meanwhile then 'the record changed while it was read'
        -- Nothing excuses a record that only sacct has.
        when r.tables is null then null
        when job.run_id is null then 'sacct shows no step without its job'
        when is_saved and coalesce(if(r.step = '', null, r.start_time), r.submit_time) >= listed_at
            then 'the record is newer than the file'
        when r.run_id not in (select run_id from sacct_records) then case
            when r.run_id in (from changed_jobs) then 'the job changed while it was read'
            when job.eligible_time is null or job.eligible_time >= least(period.last, listed_at)
                then 'sacct leaves out jobs that had not become eligible'
            when hides_jobs and r."user" not in (from listed_users)
                then 'PrivateData hides other users'' jobs from sacct'
        end
        when is_saved and not exists (from sacct_records where step is not null) then 'the file has no steps'
        when r.start_time >= period.last or r.end_time <= period.first then 'sacct leaves out steps outside its period'
        when omits_only_steps and r.step = '0' then 'up to 21.08, sacct shows a job''s only step on the job''s line'
    end as reason
from unequal_records r
cross join sacct_reading
left join jobs_in_tables job on job.run_id = r.run_id
left join reconciled_periods period on period.cluster = r.cluster
where r.listed is null or r.tables is null
