-- A fault is one cause on one job, with the findings that are its evidence. Closed findings are a fault of their own.
-- `checks` has their ids, joined by slashes: an id is a file's name.

-- Each finding as the fault that it would be alone.
create or replace view report_findings_as_faults with (defer_binding) as
select rowid as fault_id, cause, holder, standing_of(status) as standing, is_open, rank, status, is_of_run, is_of_job,
    "user", account, cause_id is not null as is_diagnosed, check_id as checks, occurred_at, submit_time,
    if(hours_at_stake > 0 and tres is not null,
        {priority: tres_priority(tres), hours: hours_at_stake, tres: tres_name(tres)}, null) as stake,
    doubts_charge, doubts_charge and hours_at_stake is null as lacks_hours, is_in_period
from report_covered;

-- Gathering is the costly part, and a job's only finding needs none.
create or replace table report_holders_of_several as
select holder from report_covered group by holder having count(*) > 1;

create or replace table report_gathered_faults as
with gathered as (
    select min(fault_id) as fault_id, cause, holder, standing, any_value(is_open) as is_open, min(rank) as rank,
        if(bool_or(status = 'new'), 'new', if(standing = 'open', 'known', standing)) as status,
        bool_or(is_of_run) as is_of_run, bool_or(is_of_job) as is_of_job,
        any_value("user") as "user", any_value(account) as account, bool_or(is_diagnosed) as is_diagnosed,
        string_agg(checks, '/') as checks, min(occurred_at) as occurred_at, any_value(submit_time) as submit_time,
        max(stake) as stake, bool_or(doubts_charge) as doubts_charge, bool_or(lacks_hours) as lacks_hours,
        bool_and(is_in_period) as is_in_period
    from report_findings_as_faults semi join report_holders_of_several using (holder)
    group by cause, holder, standing
)
select * replace (array_to_string(list_sort(list_distinct(split(checks, '/'))), '/') as checks) from gathered;

create or replace view report_faults with (defer_binding) as
select *, true as is_lone from report_findings_as_faults anti join report_holders_of_several using (holder)
union all by name
select *, false as is_lone from report_gathered_faults;

create or replace view report_weighed_faults with (defer_binding) as
with with_ledger as (
    select fault.*, if(doubts_charge and change.is_corrected, change.run_id, null) as corrected_run,
        if(corrected_run is null, 0, change.effect) as corrected_effect,
        doubts_charge and stake is null and (lacks_hours or coalesce(change.is_unknown, false)) as is_unknown,
        -- The ledger has weighed the evidence and left the record as it is.
        doubts_charge and stake is not null and is_in_period and is_diagnosed and is_of_run
            and holder not in (select run_id from run_corrections) as charge_stands
    from report_faults fault left join report_changes change on change.run_id = holder
)
select fault_id, cause, holder, standing, is_open, rank, status, is_of_job, "user", account, occurred_at, submit_time,
    stake, corrected_run, is_unknown, charge_stands, checks, is_lone,
    coalesce(nullif(corrected_effect, 0), if(charge_stands, 0, effect_of(
        if(stake.tres = 'gres/gpu', stake.hours, 0), if(stake.tres = 'cpu', stake.hours, 0),
        if(stake.tres = 'billing', stake.hours, 0), totals
    ))) as effect
from with_ledger, report_totals;
