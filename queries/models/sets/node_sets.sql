/*
row = "A distinct node list, with the number of its `hosts` and its `first_node`."
*/
with every_list as (
    select node_set from node_lists
), sizes as (
    select node_set, sum(high - low + 1)::bigint as hosts from ranges_of('every_list') group by node_set
)
select node_set, hosts,
    -- What stands before the first bracket, the first number in it, and what follows it.
    split_part(split_part(text, '[', 1), ',', 1) || if(contains(split_part(text, ',', 1), '['),
        regexp_extract(split_part(text, '[', 2), '^\d+') || split_part(split_part(text, ']', 2), ',', 1), '')
        as first_node
from sizes join node_lists using (node_set)
