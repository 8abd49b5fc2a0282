/*
row = "A step with one of `step_pair_differences`. A count is null where the record lacks the entry."
kind = "view"
*/
select s.*, tres, name, type, job_nodes, left_count as job_count, right_count as step_count
from job_steps s join step_pair_differences on left_set = job_alloc_set and right_set = alloc_set
