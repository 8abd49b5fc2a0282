/*
row = "An entry of a distinct allocation on a partition whose weights are known."
kind = "view"
*/
select alloc_set as allocation, snapshot, "partition", tres, count, rounding
from (select distinct snapshot, "partition", alloc_set from weighted_runs) join tres_entries on set_id = alloc_set
