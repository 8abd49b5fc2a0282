/*
summary = "A job's row ends before it starts."
severity = "error"
doubts = "times"
needs = ["tables"]
why = "sacct moves the start to the end and shows a job of 0 seconds, and the rollups charge nothing for it."
exceptions = """
Jobs that never got nodes, whose start is only the scheduler's forecast. Steps are left to `impossible-times`."""
remedy = "Check the controller's clock, and take the job's real times from its log."
*/
select run_id, end_time + to_seconds(value::bigint) as expected, 'time_start in the job table' as expected_from,
    end_time as actual,
    format('the job ends {} s before it starts', value) as message
from table_notes join job_rows using (run)
where note = 'end-before-start' and node_list is not null
