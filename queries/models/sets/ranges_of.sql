/*
row = """
A row of a table that has a `node_set`, for each range in that list: the hosts `prefix`, a number from `low` to \
`high` of at least `digits`, and `suffix`. With no digits it is the one host `prefix`."""
kind = "macro"
parameters = ["lists"]
*/
with names as (
    select wanted.*, unnest(regexp_extract_all(node_lists.text, '(?:[^,\[]|\[[^\]]*\])+')) as host_name
    from query_table(lists) wanted join node_lists using (node_set)
), brackets as (
    select * exclude (host_name), split_part(host_name, '[', 1) as prefix, split_part(host_name, ']', 2) as suffix,
        unnest(string_split(split_part(split_part(host_name, '[', 2), ']', 1), ',')) as bounds
    from names
), dashes as (
    select *, strpos(bounds, '-') as dash from brackets
)
select * exclude (bounds, dash), if(dash = 0, strlen(bounds), dash - 1)::int as digits,
    case when dash > 0 then left(bounds, dash - 1)::bigint when bounds = '' then 0 else bounds::bigint end as low,
    if(dash = 0, low, substr(bounds, dash + 1)::bigint) as high
from dashes
