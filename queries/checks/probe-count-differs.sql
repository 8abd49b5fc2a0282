/*
summary = "A probe job is not recorded with the counts that it asked for."
severity = "error"
needs = ["probe"]
rechecked = "finding.job_name in (select job_name from probe_counts)"
why = """
The probe knows each job's whole request, so its records, ReqTRES, AllocTRES, batch step, step and tasks are known \
in advance."""
exceptions = """
Counts that the scheduler may choose are not compared, nor are types that are not tracked. With a job_submit or \
cli_filter plugin, which may rewrite a request, a wrong count is a warning."""
remedy = "Check AccountingStorageTRES in `scontrol show config`, and gres.conf on the job's nodes. Then probe again."
*/
with compared as (
    select c.*, run_id, c.step is not null and s.run is null as lacks_step,
        if(c.tres = 'tasks', s.tasks, coalesce(t.count, 0)) as found,
        starts_with(c.tres, 'gres/') and t.count is null
            and tres_name(c.tres) in (select tres from probe_verdicts where cause is null) as is_untracked
    from probe_counts c join job_rows j using (job_name) left join step_rows s on s.run = j.run and s.step = c.step
    left join tres_counts t on t.tres = c.tres
        and t.set_id = case when field = 'ReqTRES' then req_set when c.step is null then j.alloc_set
            else s.alloc_set end
    where c.tres <> 'records'
), records as (
    select job_name, amount, count(run_id) as found, min(run_id) as run_id
    from probe_counts left join runs using (job_name) where tres = 'records' group by job_name, amount
)
select run_id, step, field as rule, nullif(tres, 'tasks') as tres, amount as expected,
    'the probe''s request' as expected_from,
    if(lacks_step, 'no such step', found::varchar) as actual,
    if(not (is_untracked or lacks_step) and (select bool_or(has_filters) from submit_filters), 'warning',
        'error') as severity,
    case
        when lacks_step then 'A step of a probe job is not recorded'
        when is_untracked then not_tracked(tres_name(tres))
        else format('A probe job''s {} is recorded wrongly', tres_name(tres))
    end as cause,
    format('expected {}={} for {} of {}, but found {}', tres, amount, field, record_name(step), actual) as message,
    if(step is null and field = 'AllocTRES', null, 0) as hours_at_stake
from compared where found is distinct from amount
union all by name
select run_id, if(run_id is null, job_name, 'records') as rule, amount as expected,
    'the probe''s request' as expected_from, found::varchar as actual, 'error' as severity,
    'A record of a probe job is missing' as cause,
    format('{} has {} of its {} records in sacct', job_name, found, amount) as message
from records where found < amount
