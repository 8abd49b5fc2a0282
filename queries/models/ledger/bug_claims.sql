/*
row = """
What a bug says that a run held of one TRES. With `discredits_job`, the bug is known to have spoilt the \
job's own count."""
*/
with diagnosed as (
    select distinct run, bug_id from open_findings where bug_id is not null
), undercounts as (
    select run, tres, 'the typed and untyped counts together' as witness, job + typed as says,
        is_described and typed >= job as discredits_job,
        job + typed as at_least, not rests_on_a_step and run not in (from jobs_with_option(['exclusive'])) as is_exact
    from undercounted_totals join diagnosed using (run)
    where bug_id = 'untyped-gres-undercount' and typed > 0
), lacking_a_tracked_type as (
    -- Such a job may have been kept from the typed GPUs, as by Flags=explicit.
    select run from placed_runs semi join flagged_runs using (run) join list_capacity using (snapshot, node_set)
    semi join tracked_tres using (snapshot, tres) where starts_with(tres, 'gres/gpu:')
), undercounts_without_types as (
    -- ReqTRES is for the fewest nodes. A total that reaches it with only some nodes counted was asked for on each.
    select run, tres, true as discredits_job, false as is_exact, job + 1 as at_least,
        job >= request and req.nodes < node_count and not is_held_whole as was_asked_by_node,
        if(was_asked_by_node, request // req.nodes * node_count, null) as says,
        if(was_asked_by_node, 'the request for each node', 'the typed nodes') as witness
    from undercounted_totals join diagnosed using (run) join flagged_capacity using (run, tres)
    join flagged_runs using (run) left join tres_sets req on req.set_id = req_set
    where bug_id = 'untyped-gres-undercount' and is_described and coalesce(typed, 0) = 0
        and not (is_held_whole and run in (from lacking_a_tracked_type))
), extern_nodes as (
    select run, extern as extern_nodes from flagged_counts where tres = 'node'
), capacity_before_shrinking as (
    select run, tres, capacity::bigint as capacity from described_runs semi join shrunk_records using (run)
    semi join described_lists using (snapshot, node_set) join list_capacity using (snapshot, node_set)
), asked_in_all as (
    -- GPUs that do not divide among the nodes were asked for with --gpus.
    select run, tres, request as gpus_in_all from flagged_counts join shrunk_records using (run)
    where tres_name(tres) = 'gres/gpu' and request > job and request % node_count <> 0
        and (run, node_count) in (select (run, request) from flagged_counts where tres = 'node')
), before_shrinking as (
    select run, tres, true as discredits_job,
        coalesce(extern is not null and extern_nodes = node_count, false) or tres = 'node' as is_exact,
        if(is_exact, 'NodeList', 'the share of its nodes') as witness,
        case
            when tres = 'node' then node_count
            when is_exact then extern
            -- The nodes that it kept can have had more than their share.
            else least(job * node_count // recorded_nodes, capacity, gpus_in_all)
        end as says
    from flagged_counts join shrunk_records using (run) join diagnosed using (run) left join extern_nodes using (run)
    left join capacity_before_shrinking using (run, tres) left join asked_in_all using (run, tres)
    where coalesce(job, extern) is not null and not starts_with(tres, 'license/') and (
        bug_id = 'resize-overwrites-allocation'
        or bug_id = 'resize-mixes-allocations' and tres in ('cpu', 'mem', 'node'))
), before_giving_up_memory as (
    -- Memory can be asked for by node or by CPU, and no record says which. The estimate is the lower.
    select run, mem.tres, 'the batch step''s share' as witness, true as discredits_job, false as is_exact,
        if(node_count > 1, least(mem.batch * node_count, mem.batch * cpu.job // nullif(cpu.batch, 0)), null) as says
    from records_with_later_memory anti join shrunk_records using (run) join diagnosed using (run)
    join (from flagged_counts where tres = 'mem') mem using (run)
    left join (from flagged_counts where tres = 'cpu') cpu using (run)
    where bug_id = 'resize-overwrites-allocation' and mem.extern is null
), after_shrinking as (
    select later.run, tres, 'the share of its remaining nodes' as witness, true as discredits_job, false as is_exact,
        job * later.node_count // max(first.node_count) as says
    from shrunk_records first join diagnosed using (run)
    join flagged_runs later on later.job_id = first.job_id and later.cluster is not distinct from first.cluster
        and later.submit_time = first.end_time
    join flagged_counts c on c.run = later.run
    where bug_id = 'resize-mixes-allocations' and job > 0 and (starts_with(tres, 'gres/') or tres = 'billing')
    group by later.run, tres, job, later.node_count
), short_of_cpus as (
    select run, tres, witness, witness_count as says, true as discredits_job, true as is_exact
    from open_findings where bug_id = 'resize-loses-specialized-cpus' and check_id = 'resize-short-of-cpus'
), written_again as (
    -- A controller that starts while slurmdbd is down can write a finished job again, at its last size and without `node`.
    select run, tres, 'the extern step' as witness, extern as says, true as discredits_job, true as is_exact
    from flagged_counts
    where tres in ('cpu', 'mem') and extern > job
        and run in (select run from flagged_counts where tres = 'node' and job is null and extern > 0)
    union all
    select run, tres, witness, witness_count, true, true
    from open_findings where check_id = 'record-changed' and witness_count is not null
)
from undercounts union all by name select * exclude (was_asked_by_node) from undercounts_without_types
union all by name from before_shrinking union all by name from after_shrinking union all by name from short_of_cpus
union all by name from before_giving_up_memory union all by name from written_again
