-- The page gives a cause's stakes unless the charge stands for all of its jobs.
create or replace table report_doubted_causes as
select cause from report_causes where place <= $most and not (charge_stands and unknown = 0);

-- stakes_of keeps accounts apart, so with the cause in that column it counts each run once for each cause.
create or replace view report_at_stake_by_cause with (defer_binding) as
select * replace (cause as account) from report_at_stake semi join report_doubted_causes using (cause);

create or replace table report_cause_stakes as
select account as cause, tres, sum(hours) as hours from stakes_of('report_at_stake_by_cause') group by all;
