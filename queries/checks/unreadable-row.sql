/*
summary = "A row could not be read."
severity = "error"
rechecked = "false"
quotes_users = true
why = "It is in none of the tables or totals."
remedy = "Look at the line. Export again with `--delimiter` set to something that no name holds, or use --sacct."
*/
select concat_ws(':', file, line, if(job_id is null, digest, null)) as rule, job_id, step, 'a record' as expected,
    'the header or --columns' as expected_from, reason as actual,
    format('{}, line {}: {}', file, line, reason) as message
from problems where rejected
