-- A fault is one cause on one job, with the findings that are its evidence. Closed findings are a fault of their own.
-- `checks` has their ids, joined by slashes: an id is a file's name.
create or replace table report_faults as
with of_jobs as (
    select cause, holder, standing, any_value(is_open) as is_open, min(rank) as rank,
        if(bool_or(status = 'new'), 'new', if(standing = 'open', 'known', standing)) as status,
        bool_or(run_id is not null) as is_of_run, bool_or(is_of_job) as is_of_job,
        any_value("user") as "user", any_value(account) as account, bool_or(cause_id is not null) as is_diagnosed,
        string_agg(check_id, '/') as seen_by, min(occurred_at) as occurred_at, any_value(submit_time) as submit_time,
        max({priority: tres_priority(tres), hours: hours_at_stake, tres: tres_name(tres)})
            filter (hours_at_stake > 0 and tres is not null) as stake,
        bool_or(doubts_charge) as doubts_charge, bool_or(doubts_charge and hours_at_stake is null) as lacks_hours,
        bool_and(is_in_period) as is_in_period
    from report_covered group by cause, holder, standing
), with_ledger as (
    select fault.*, if(doubts_charge and change.is_corrected, change.run_id, null) as corrected_run,
        if(corrected_run is null, 0, change.effect) as corrected_effect,
        doubts_charge and stake is null and (lacks_hours or coalesce(change.is_unknown, false)) as is_unknown,
        -- The ledger has weighed the evidence and left the record as it is.
        doubts_charge and stake is not null and is_in_period and is_diagnosed and is_of_run
            and holder not in (select run_id from run_corrections) as charge_stands
    from of_jobs fault left join report_changes change on change.run_id = holder
)
select cause, holder, standing, is_open, rank, status, is_of_job, "user", account, occurred_at, submit_time, stake,
    corrected_run, is_unknown, charge_stands,
    if(contains(seen_by, '/'), array_to_string(list_sort(list_distinct(split(seen_by, '/'))), '/'), seen_by) as checks,
    coalesce(nullif(corrected_effect, 0), if(charge_stands, 0, effect_of(
        if(stake.tres = 'gres/gpu', stake.hours, 0), if(stake.tres = 'cpu', stake.hours, 0),
        if(stake.tres = 'billing', stake.hours, 0), totals
    ))) as effect
from with_ledger, report_totals;
