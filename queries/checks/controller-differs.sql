/*
summary = "The accounting differs from what the controller shows."
severity = "error"
needs = ["AllocTRES", "shown jobs"]
rechecked = """
case when finding.step is not null then (finding.run_id, finding.step) in (select (run_id, step) from shown_steps) \
when starts_with(finding.expected_from, 'GRES=') then finding.run_id in \
(select run_id from shown_records join shown_counts using (run) where field = 'GRES') else true end"""
why = """
The controller knows what a job and its steps hold. Its TRES must reach slurmdbd unchanged, and must equal the sum of \
the `GRES=` that `scontrol -dd show job` prints for each node."""
exceptions = """
Billing is a warning, since new weights can change it while a job runs. A finished job's empty `GRES=` is no evidence, \
nor is its TRES without `node`. Of the GRES that are not recorded at all, only gpu, mps and shard count. After a \
resize ReqTRES is not compared, since a restart can bring back the first."""
remedy = """
The ledger weighs the job's records against each other; `tresaudit show` gives its verdict. Look for an edit of the \
job in `sacctmgr show transactions`."""
*/
with sides as (
    select run, run_id, state, null::varchar as step, field, if(field = 'ReqTRES', req_set, alloc_set) as set_id, tres,
        count
    from shown_records join shown_counts using (run)
    where field in ('AllocTRES', 'GRES')
        or field = 'ReqTRES' and run not in (select run from perhaps_resized_runs where has_earlier_record)
    union all
    select run, run_id, null, step, 'AllocTRES', alloc_set, tres, count from shown_steps
), places as (
    select distinct run, run_id, state, step, field, set_id from sides
    where set_id in (select set_id from tres_sets where text <> '')
), pairs as (
    select p.*, s.tres, s.count as shown, r.count as recorded, r.rounding
    from places p join sides s on s.run = p.run and s.field = p.field and s.step is not distinct from p.step
    left join tres_counts r on r.set_id = p.set_id and r.tres = s.tres
    where p.field <> 'GRES' or is_device(tres_name(s.tres)) and (r.count is not null or tres_type(s.tres) is null)
    union all
    select p.*, r.tres, 0, r.count, r.rounding from places p join tres_entries r using (set_id)
    where field <> 'GRES' and not exists (
        from sides s where s.run = p.run and s.field = p.field and s.step is not distinct from p.step
            and s.tres = r.tres)
), differences as (
    select *, tres_name(tres) as name, if(field = 'GRES', 'AllocTRES', field) as rule from pairs
    where not is_usage(name) and abs(shown - coalesce(recorded, 0)) > coalesce(rounding, 0)
    qualify tres_type(tres) is null or not bool_or(tres_type(tres) is null) over (partition by run, step, rule, name)
)
select run_id, step, rule, tres, shown as expected, coalesce(recorded, 0) as actual,
    case when step is not null then 'scontrol show step' when field = 'GRES' then 'GRES= of scontrol -dd show job'
        else 'scontrol show job' end as expected_from,
    if(tres = 'billing', 'warning', 'error') as severity,
    case
        when state = 'RESIZING' then overwritten_by_resize()
        when field = 'GRES' and recorded is null and name not in (select unnest(tracked) from submit_filters)
            then not_tracked(name)
        when field = 'GRES' and recorded < shown and nodes > 1 then booked_too_low(name)
        else format('The accounting and the controller differ in {}', name)
    end as cause,
    format('{} of {} has {}={}, but the controller shows {}', rule, record_name(step), tres, actual, shown) as message,
    if(step is null and rule = 'AllocTRES', null, 0) as hours_at_stake,
    if(step is null and rule = 'AllocTRES', 'count', null) as doubts,
    'the controller' as witness, shown as witness_count
from differences join tres_sets using (set_id)
