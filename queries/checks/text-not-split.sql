/*
summary = "Free text holds the delimiter, and could not be split with certainty."
severity = "info"
quotes_users = true
why = "The record is kept and checked, but these columns are null, and selectors on them do not match it."
remedy = "Export with `--delimiter` set to something that no name holds, or use --sacct."
rechecked = "exists (from job_rows j where j.run_id = finding.run_id and j.job_name is not null)"
*/
select run_id, 'one way to split it' as expected, 'the columns around it' as expected_from, 'several' as actual,
    format('{}, line {}: {} left empty', file, line, reason) as message
from problems p join job_rows j on j.job_id = p.job_id and j.seq = p.seq
where not rejected
