/*
summary = "A step is listed twice under one job."
severity = "warning"
needs = ["steps"]
rechecked = "false"
why = "slurmdbd holds each step once, so the export was altered, or a job row between the two is gone. They are merged."
exceptions = "A job that is listed twice with its steps, as when exports overlap."
remedy = "Export the records again."
*/
select run_id, step, 1 as expected, 'a step has one record' as expected_from, times as actual,
    format('{} is listed {} times', record_name(step), times) as message
from steps_listed_twice join job_rows using (run) where not is_placeholder
