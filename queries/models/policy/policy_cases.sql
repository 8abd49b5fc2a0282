/*
row = "Records to which the policy says the same."
*/
select (row_number() over ())::integer as case_id, * from (select distinct * exclude (run, step) from policy_keys)
