/*
row = """
A TRES of which a run's extern step only keeps the count from before a repair, since sacctmgr cannot change a step. \
The store knows the repair, or the records look just as one leaves them."""
*/
with witnessed_counts as (
    select run, tres, count from (
        select distinct run, job_req_set as set_id from extern_differences
        union
        select run, alloc_set from step_rows where step <> 'extern' and run in (select run from extern_differences)
    ) join tres_counts using (set_id)
), full_nodes as (
    select run, tres, capacity as count
    from placed_runs semi join extern_differences using (run) join list_capacity using (snapshot, node_set)
), typed_counts as (
    select run, d.tres, sum(e.count) as typed
    from extern_differences d join tres_entries e on e.set_id = job_alloc_set and e.name = d.tres
    where e.type is not null group by all
), facts as (
    select d.*, job_id, typed, run in (select run from job_edits) as was_edited,
        (run, d.tres, job_count) in (select (run, tres, count) from witnessed_counts) as is_borne_out,
        (run, d.tres, job_count) in (select (run, tres, count) from full_nodes) as fills_nodes
    from extern_differences d join job_rows using (run) left join typed_counts using (run, tres)
), judged as (
    select run, tres, tres = 'billing' and contains(job_id, '+') and step_count is null as bills_het_job,
        job_nodes > 1 and step_count > 0 and job_count = step_count + typed as adds_typed,
        coalesce(bills_het_job or (adds_typed or was_edited) and is_borne_out or adds_typed and fills_nodes, false)
            as is_repair
    from facts
), looking_repaired as (
    -- Billing follows from the other counts, and has a check of its own.
    select run, tres from judged
    qualify is_repair or tres = 'billing' and bool_and(is_repair) filter (tres <> 'billing') over (partition by run)
)
from looking_repaired
union
select run, lower(tres) from standing_repairs where is_copied_by_extern and extern_count = coalesce(old_value, 0)
