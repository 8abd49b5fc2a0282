/*
row = """
A run whose billing count fits no formula that may apply, with the count that its partition's weights give. \
`billing` is null where AllocTRES lacks it."""
*/
with misbilled_sets as (
    select snapshot, "partition", allocation as alloc_set, billing,
        try_cast(arg_max(high, formula) as bigint) as weighted
    from billing_of('weighted_counts') join tres_sets on set_id = allocation
    group by snapshot, "partition", allocation, billing
    having not bool_or(coalesce(billing, 0) between low and high)
)
select run, snapshot, "partition", billing, weighted
from misbilled_sets join weighted_runs using (snapshot, "partition", alloc_set)
