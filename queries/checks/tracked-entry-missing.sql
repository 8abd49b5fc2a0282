/*
summary = "AllocTRES lacks a typed or untyped entry that the configuration tracks."
severity = "error"
needs = ["AllocTRES", "tracked TRES"]
why = """
Reports and limits on that entry miss the job. Usually the entry was added to AccountingStorageTRES after the job \
started."""
exceptions = """
A missing type is seen only with NodeList and scontrol's nodes, and only for what cannot have been devices without a \
tracked type. Slurm 20.11 records only the types that were asked for. A description that is newer than the job, or \
undated, gives a warning."""
remedy = "Count such jobs by the entries that they have. Waive those from before the entry was tracked with `before = DATE`."
*/
with totals as (
    select set_id as alloc_set, name, max(count) filter (type is null) as total,
        coalesce(sum(count) filter (type is not null), 0) as typed
    from tres_entries where starts_with(name, 'gres/') and not is_usage(name) group by set_id, name
), untyped as (
    select run, d.snapshot, 'untyped' as rule, name as tres, typed as expected, 0 as actual, name as entry,
        format('AllocTRES has {} of {} by type, but no total', typed::varchar, name) as message
    from described_runs d join totals using (alloc_set) join tracked_tres t on t.snapshot = d.snapshot and t.tres = name
    where total is null and typed > 0
), tracked_types as (
    select snapshot, node_set, tres_name(tres) as name, sum(capacity) as tracked_capacity,
        string_agg(tres, ' or ' order by tres) as entry
    from list_capacity join tracked_tres using (snapshot, tres) where tres_type(tres) is not null and is_recorded
    group by all
), short_of_types as (
    select snapshot, node_set, alloc_set, name, entry, total, typed, total - (capacity - tracked_capacity) as at_least
    from placed_counts join totals using (alloc_set, name) join tracked_types using (snapshot, node_set, name)
    where type is null and is_detailed and total <= capacity and typed + rounding < at_least
), typed as (
    select run, snapshot, 'typed' as rule, name as tres, at_least as expected, typed as actual, entry,
        format('AllocTRES has {}={}, and only {} of them by type', name, total, typed::varchar) as message
    from short_of_types join placed_runs using (snapshot, node_set, alloc_set)
)
select run_id, rule, tres, expected, 'AccountingStorageTRES in ' || e.source as expected_from, actual, e.severity,
    if(rule = 'typed', 'Tracked types of ' || tres || ' are', tres || ' is tracked, but')
        || ' missing from AllocTRES' as cause,
    format('{}, although {} is tracked{}', message, entry, caveat) as message,
    if(rule = 'untyped', 'count', null) as doubts
from (from untyped union all from typed) join snapshots e using (snapshot) join job_rows using (run)
