/*
row = "A group of records that get the same verdict from the policy."
*/
select (row_number() over ())::integer as case_id, * from (select distinct * exclude (run, step) from policy_keys)
