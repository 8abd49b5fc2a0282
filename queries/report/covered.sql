-- What is weighed of a finding. Its texts are read only if it is listed, since copying them would be most of the work.
create or replace view report_weighed with (defer_binding) as
select holder, run_id, if(run_id is null, finding_id, null) as finding_id, run_id is not null as is_of_run,
    job_id is not null as is_of_job, cause, cause_id, bug_id, check_id, status, is_open, rank, "user", account, tres,
    hours_at_stake, occurred_at, submit_time, is_in_period, is_wanted,
    doubts in ('allocation', 'start', 'end') as doubts_a_bound,
    -- A finding in a store of format 1 does not say what it doubts.
    is_open and severity <> 'info' and (doubts is not null or cause_id is null and tres is not null) as doubts_charge
from report_findings;

-- The findings that the report is about.
create or replace table report_covered as
select * exclude (run_id, is_wanted, doubts_a_bound) from report_weighed
where is_wanted and (submit_time is null or submit_time >= report_first_day());
