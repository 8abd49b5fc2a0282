with graded as (select *, status in ('new', 'known') as is_open, coalesce(run_id, job_id) as job from covered)
select count(*) as findings,
    count(*) filter (is_open and severity = 'error') as errors,
    count(*) filter (is_open and severity = 'warning') as warnings,
    count(*) filter (is_open and severity = 'info') as infos,
    count(distinct job) filter (is_open and severity = 'error') as wrong_jobs,
    count(distinct job) filter (is_open and severity <> 'info') as flagged_jobs,
    count(*) filter (status = 'new' and severity <> 'info') as new,
    count(*) filter (status = 'waived') as waived,
    count(*) filter (status = 'resolved') as resolved
from graded
