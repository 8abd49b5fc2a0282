-- The findings that the report is about. One from before the period counts if its run distorts the period's usage.
create or replace table report_covered as
from report_findings where is_wanted or run_id in (select run_id from report_changes);

-- stakes_of keeps accounts apart, so with the cause in that column it counts each run once for each cause.
create or replace view report_covered_by_cause as select * replace (cause as account) from report_covered;
