/*
summary = "A job that ran has no ReqTRES."
severity = "error"
needs = ["ReqTRES"]
why = "Only the record of its submission or start carries the request, so this job is known from its end alone."
exceptions = "Records that are still on their way to slurmdbd."
remedy = "Check the job's account and allocation by hand. Look for an outage of slurmdbd in slurmctld's log."
*/
select run_id, 'a request' as expected, 'the job ran' as expected_from, 'none' as actual,
    'the job ran, but its ReqTRES is empty' as message
from job_rows
where req_set in (select set_id from tres_sets where text = '')
    and has_settled(source, observed_at, coalesce(end_time, start_time))
    and (state = 'COMPLETED' or node_list is not null and state is distinct from 'PENDING'
        or run in (select run from step_kinds))
