/*
summary = "A job's billing count is not what its partition's TRESBillingWeights give."
severity = "error"
needs = ["AllocTRES", "Partition", "billing weights"]
why = """
Fair share and billing limits use this count. It is the sum of count times weight, rounded down, or the CPUs where there \
are no weights. With PriorityFlags=MAX_TRES only the largest of the CPU, memory, node and GRES terms counts; with \
MAX_TRES_GRES, the largest of the first three and every GRES."""
exceptions = """
Slurm does not store the weights, so a description that is newer than the job, or undated, gives a warning, and a job \
that ran through a change is not judged. Without `scontrol show config`, any of the three formulas passes. A job \
without a count is `billing-missing`."""
remedy = "If the weights have changed, waive the jobs from before with `before = DATE`. Otherwise bill from the weights."
*/
with terms as (
    -- Slurm's sum is a double, which can fall just short of a whole number; sacct's memory can be rounded.
    select b.*, sign, (count + sign * rounding) * coalesce(weight, 0) * (1 + sign * 1e-9) as term,
        e.tres in ('cpu', 'mem', 'node') as is_basic, starts_with(e.tres, 'gres/') as is_gres
    from (select distinct snapshot, "partition", alloc_set from weighted_runs) b
    join tres_entries e on set_id = alloc_set
    left join billing_weights w on w.snapshot = b.snapshot and w."partition" = b."partition" and w.tres = e.tres,
    (values (-1), (1)) signs(sign)
    where e.tres <> 'billing' and not is_usage(e.name)
), bounds as (
    select snapshot, "partition", alloc_set, formula, sign, floor(case formula
        when 'sum' then sum(term)
        when 'MAX_TRES' then max(if(is_basic or is_gres, term, 0)) + sum(if(is_basic or is_gres, 0, term))
        else max(if(is_basic, term, 0)) + sum(if(is_basic, 0, term)) end) as bound
    from terms join (select snapshot, "partition", unnest(formulas) as formula from billing_formulas) using (snapshot, "partition")
    group by snapshot, "partition", alloc_set, formula, sign
), ranges as (
    select snapshot, "partition", alloc_set, formula, min(bound) as low, max(bound) as high from bounds group by all
), wrong as (
    select snapshot, "partition", alloc_set, billing, arg_max(printf('%.0f', high), formula) as weighted
    from ranges join tres_sets on set_id = alloc_set
    group by snapshot, "partition", alloc_set, billing having not bool_or(billing between low and high)
)
select run_id, 'billing' as tres, weighted as expected, 'TRESBillingWeights in ' || e.source as expected_from, billing as actual,
    e.severity, 'Billing does not follow the weights of partition ' || w."partition" as cause,
    format('AllocTRES has billing={}, and the weights give {}{}', billing, weighted, caveat) as message
from wrong w join weighted_runs using (snapshot, "partition", alloc_set) join snapshots e using (snapshot) join job_rows using (run)
