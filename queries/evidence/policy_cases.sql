-- Records to which the policy says the same are one case. The line of one that has none is -1.
create view policy_keys as
select run, step, snapshot, "partition", coalesce("constraints", '') as "constraints", coalesce(line, -1) as line, component,
    step <> '' as is_step
from policy_records left join policy_lines using (run, step);

create table policy_cases as
select (row_number() over ())::integer as case_id, * from (select distinct * exclude (run, step) from policy_keys);

create table policy_subjects as
select run, nullif(step, '') as step, snapshot, case_id
from policy_keys join policy_cases using (snapshot, "partition", "constraints", line, component, is_step);
