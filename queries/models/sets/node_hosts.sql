/*
row = "A host of a distinct node list."
kind = "view"
*/
with numbers as (select *, unnest(range(low, high + 1))::varchar as number from host_ranges)
select node_set,
    if(digits = 0, prefix, prefix || lpad(number, greatest(digits, length(number))::int, '0') || suffix) as node
from numbers
