-- The page gives a cause's stakes unless the charge stands for all of its jobs.
create or replace table report_doubted_causes as
select cause from report_causes where place <= $most and not (charge_stands and unknown = 0);

-- stakes_of keeps accounts apart, so with the cause in that column it counts each run once for each cause.
create or replace view report_overlapping_by_cause with (defer_binding) as
select * replace (cause as account) from report_overlapping_stakes semi join report_doubted_causes using (cause);

create or replace table report_cause_stakes as
with of_runs as (
    select account as cause, tres, hours from stakes_of('report_overlapping_by_cause')
    union all
    select cause, tres, hours from report_lone_stakes semi join report_doubted_causes using (cause)
)
select cause, tres, sum(hours) as hours from of_runs group by all;
