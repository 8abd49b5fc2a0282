/*
row = "A start that brings a node's devices in use above what it has, until `next_moment`."
*/
with starts_and_ends as (
    select run, snapshot, cluster, node, tres, capacity, submit_order, if(sign > 0, first, last) as moment,
        sign * held as change
    from crowded_holdings, (values (-1), (1)) signs(sign)
), levels as (
    select *, sum(change) over so_far as in_use, lead(moment) over so_far as next_moment
    from starts_and_ends
    -- Within one second, ends come before starts.
    window so_far as (
        partition by cluster, node, tres order by moment, change > 0, submit_order, run rows unbounded preceding)
)
select * exclude (change, submit_order) from levels
where change > 0 and in_use > capacity
    and exists (from context_periods where moment between period_start and period_end)
-- A type that exceeds along with its total is the same fault.
qualify tres_type(tres) is null or not bool_or(tres_type(tres) is null) over (partition by run, node, tres_name(tres))
