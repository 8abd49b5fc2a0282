/*
row = """
The billing count that one formula gives one `allocation` in a table of counts, which also has `snapshot`, \
`partition`, `tres`, `count` and `rounding`. It lies from `low` to `high`."""
kind = "macro"
parameters = ["counts"]
*/
with terms as (
    -- Slurm's sum is a double, which can fall just short of a whole number; sacct's memory can be rounded.
    select allocation, snapshot, "partition", sign,
        (count + sign * rounding) * coalesce(weight, 0) * (1 + sign * if(is_exact_double(weight), 0, 1e-9)) as term,
        tres in ('cpu', 'mem', 'node') as is_basic, starts_with(tres, 'gres/') as is_gres
    from query_table(counts) left join billing_weights using (snapshot, "partition", tres),
        (values (-1), (1)) signs(sign)
    where tres <> 'billing' and not is_usage(tres_name(tres))
), bounds as (
    select allocation, snapshot, "partition", formula, floor(case formula
        when 'sum' then sum(term)
        when 'MAX_TRES' then max(if(is_basic or is_gres, term, 0)) + sum(if(is_basic or is_gres, 0, term))
        when 'MAX_TRES_GRES' then max(if(is_basic, term, 0)) + sum(if(is_basic, 0, term))
    end) as bound
    from terms join billing_formulas using (snapshot, "partition")
    group by allocation, snapshot, "partition", formula, sign
)
select allocation, snapshot, "partition", formula, greatest(min(bound), 0) as low, max(bound) as high
from bounds group by all
