/*
row = "A job or step that the policy judges, with its case."
*/
select run, nullif(step, '') as step, snapshot, case_id
from policy_keys join policy_cases using (snapshot, "partition", "constraints", line, component, is_step)
