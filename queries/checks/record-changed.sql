/*
summary = "A finished record now has other TRES or times than it had, or another account or partition."
severity = "error"
rechecked = """
exists (from standing_repairs r where r.run_id = finding.run_id and r.field = finding.rule and lower(r.tres) is not \
distinct from finding.tres and (finding.step is null or finding.step = 'extern' and r.extern_count = r.new_value))"""
quotes_users = true
starts_from = "changes"
why = """
Whatever was billed from the earlier value no longer agrees with Slurm. The finding keeps both, and with --db it \
names who set the TRES with sacctmgr. It also tells of a job that shrank while it was suspended, if the store read it \
then: Slurm forgets that suspension when the job is resumed."""
exceptions = """
A job or extern step that has changed to what the ledger said: that is a repair. Energy. Values that were blank, \
rounded by --units, cut by -T, in the hour of a clock change, or repaired by sacct."""
remedy = """
Look for the edit in `sacctmgr show transactions`. Once it is explained, waive the finding. The store has the later \
value, but keeps a time that Slurm has lost. A file counts as read at the latest time in it: for a fresh export of old \
jobs, give `--as-of now`. A lost suspension is no edit: give the run's hours in an [[adjust]]."""
*/
with other_than_repairs as (
    from changes c where not exists (
        from standing_repairs r
        where r.run = c.run and r.field = c.field and lower(r.tres) is not distinct from c.tres
            and (c.step is null or c.step = 'extern' and r.extern_count = r.new_value))
), changed as (
    -- A controller that starts can write a finished job again, without `node` and its GRES. No edit leaves it so.
    select *, field = 'AllocTRES' and step is null and run in (
        select run from changes where field = 'AllocTRES' and step is null and tres = 'node' and new_value = '0'
    ) as is_by_restart
    from other_than_repairs
), last_edits as (
    select run, arg_max(actor, edited_at) as actor, max(edited_at) as edited_at from job_edits group by run
)
select run_id, step, field as rule, tres, old_value as expected, new_value as actual,
    concat('the record as read', ' at ' || strftime(old_observed_at, '%Y-%m-%d %H:%M UTC')) as expected_from,
    if(field = 'Suspended', 'Slurm has lost a suspension of a job',
        format('The {} of finished records changed', field)) as cause,
    concat(
        format('{} of {} was {} and is now {}', concat_ws(' in ', tres, field), record_name(step), old_value, new_value),
        if(field = 'AllocTRES' and step is null and edited_at >= coalesce(old_observed_at, edited_at),
            format('; {} set it with sacctmgr at {}', actor, strftime(edited_at, '%Y-%m-%d %H:%M UTC')), null)
    ) as message,
    -- A requeue after the job's end moves End. As after a restart, the record as it was is the best witness.
    case when is_by_requeue then 'end' when is_by_restart then 'count' when field = 'Suspended' then 'times' end
        as doubts,
    case
        when is_by_requeue then 'the End that it had before the requeue'
        when is_by_restart then 'the record as it was stored'
    end as witness,
    if(is_by_restart, try_cast(old_value as bigint), null) as witness_count,
    if(is_by_requeue, try_cast(old_value as timestamptz), null) as witness_time
from changed join job_rows using (run) left join last_edits using (run)
