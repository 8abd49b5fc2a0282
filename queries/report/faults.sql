-- A fault is one cause on one job, with the findings that are its evidence. Closed findings are a fault of their own.
create or replace table report_faults as
with weighed as (
    select *, is_open and severity <> 'info' as is_alarm,
        -- A finding in a store of format 1 does not say what it doubts.
        is_alarm and (doubts is not null or cause_id is null and tres is not null) as doubts_charge,
        if(hours_at_stake > 0 and tres is not null,
            {priority: tres_priority(tres), hours: hours_at_stake, tres: tres_name(tres)}, null) as stake
    from report_covered
), of_jobs as (
    select cause, holder, standing, any_value(is_open) as is_open, min(rank) as rank, count(*) as findings,
        if(bool_or(status = 'new'), 'new', any_value(status)) as status, any_value(run_id) as run_id,
        bool_or(job_id is not null) as is_of_job, any_value("user") as "user", any_value(account) as account,
        min(cause_id) as cause_id, min(bug_id) as bug_id,
        if(findings = 1, list(check_id), list_sort(list_distinct(list(check_id)))) as checks,
        min(occurred_at) as occurred_at, max(stake) as stake, bool_or(doubts_charge) as doubts_charge,
        bool_or(doubts_charge and hours_at_stake is null) as lacks_hours, bool_and(is_in_period) as is_in_period
    from weighed group by cause, holder, standing
), with_ledger as (
    select fault.*, if(doubts_charge and not change.is_unknown, change, null) as change,
        doubts_charge and stake is null and (lacks_hours or coalesce(change.is_unknown, false)) as is_unknown,
        -- The ledger has weighed the evidence and left the record as it is.
        doubts_charge and stake is not null and is_in_period and cause_id is not null
            and fault.run_id not in (select run_id from run_corrections) as charge_stands
    from of_jobs fault left join report_changes change using (run_id)
)
select * exclude (lacks_hours, is_in_period),
    coalesce(nullif(change.effect, 0), if(charge_stands, 0, effect_of(
        if(stake.tres = 'gres/gpu', stake.hours, 0), if(stake.tres = 'cpu', stake.hours, 0),
        if(stake.tres = 'billing', stake.hours, 0), getvariable('report_totals')
    ))) as effect
from with_ledger;
