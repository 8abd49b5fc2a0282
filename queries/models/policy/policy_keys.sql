/*
row = "One of `policy_records`, with all that the verdict depends on. Without a command line, `line` is -1."
kind = "view"
*/
select run, step, snapshot, "partition", coalesce("constraints", '') as "constraints", coalesce(line, -1) as line,
    component, step <> '' as is_step
from policy_records left join policy_lines using (run, step)
