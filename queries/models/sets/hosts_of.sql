/*
row = "A row of a table that has a `node_set`, for each `node` in that list."
kind = "macro"
parameters = ["lists"]
*/
with numbers as (select *, unnest(range(low, high + 1))::varchar as host_number from ranges_of(lists))
select * exclude (prefix, suffix, digits, low, high, host_number),
    if(digits = 0, prefix, prefix || lpad(host_number, greatest(digits, strlen(host_number))::int, '0') || suffix)
        as node
from numbers
