/*
summary = "A finished job breaks a rule of the site's policy."
severity = "warning"
needs = ["policy", "AllocTRES", "Partition", "partitions", "rules"]
rechecked = """
-- A refusal rests on the command line, and so can a limit on CPUs or memory.
exists (
    from policy_submit_lines line join job_rows j using (run)
    where j.run_id = finding.run_id and line.step = coalesce(finding.step, '')
) or finding.actual is distinct from 'a refused option' and exists (
    from policy_subjects join policy_terms using (case_id) join job_rows j using (run)
    where j.run_id = finding.run_id and case finding.rule
        when 'cpus' then cpus_per_gpu is not null or not has_cpu_rule
        when 'memory' then coalesce(mem_per_gpu, mem_per_node, mem_per_thread) is not null or not has_memory_rule
        else true
    end
)"""
why = """
Users can bypass a client-side filter, and it can break in silence. The job's command line or its TRES show that it \
got through. The hours at stake are those held beyond the rule."""
exceptions = """
Less than the rule gives is no finding. CPUs beyond the rule are only noted where tasks on the command line, or \
Slurm's own rounding, account for them. Where memory may be asked for, a script may have done so. A job that holds \
its nodes whole is taken to be exclusive, and one with all their memory to have asked for `--mem=0`."""
remedy = "Tell the job's owner, and check that the filter is installed on every submit host. A job_submit plugin cannot be bypassed."
*/
with judged as (
    select t.*, run, snapshot, alloc_set, elapsed_s, j.cpus, gpus, j.mem_mib, req.cpus as req_cpus,
        coalesce(j.nodes, 1) as hosts,
        is_exclusive or coalesce(
            gpus >= least_gpus * hosts and j.cpus >= least_usable_share() * least_cpus * hosts, false) as is_whole,
        rounding
    from policy_subjects join policy_terms t using (case_id) join runs j using (run)
    left join (select set_id, cpus from tres_sets) req on req.set_id = req_set
    left join (select set_id, rounding from tres_entries where tres = 'mem') mem on mem.set_id = alloc_set
), allowed as (
    select *, ceil(cpus_per_gpu * gpus)::bigint as most_cpus, case
        when mem_per_gpu is null then coalesce(mem_per_node * hosts, mem_per_thread * cpus)
        when gpus > 0 and not (may_ask_all_memory and mem_mib + rounding >= least_mem_mib * hosts)
            then mem_per_gpu * gpus
        end as most_mem
    from judged
), beyond as (
    select run, 'cpus' as rule, judged_as, 'cpu' as tres, most_cpus as most, cpus as held,
        'more CPUs than its GPUs bring' as fault,
        req_cpus <= req_cpus_per_gpu * gpus
            or coalesce(req_cpus, cpus) <= greatest(tasks, tasks_per_node * hosts, tasks_per_gpu * gpus)
            as is_explained
    from allowed where gpus > 0 and cpus > most_cpus and not is_whole
    union all
    select run, 'memory', judged_as, 'mem', most_mem, mem_mib, 'more memory than the rules give it', false
    from allowed where mem_mib - rounding > most_mem
    union all
    select run, 'gpu-required', judged_as, 'cpu', 0, cpus, 'no GPU, and is not exclusive', false
    from judged where needs_gpu and gpus = 0 and not is_whole
    union all
    select run, 'gres-limit', judged_as, tres, most * hosts::hugeint, count,
        'more ' || tres || ' than a shared job may', false
    from judged join policy_limits using (case_id) join tres_counts c using (tres)
    where set_id = alloc_set and count - c.rounding > most * hosts::hugeint and not is_whole
), refused as (
    select run, step, rule, judged_as, string_agg(reason, '; ' order by reason) as reason
    from policy_subjects join policy_refusals using (case_id)
    where rule <> 'exclusive-options' or run in (select run from judged where not is_whole)
    group by all
), broken as (
    select coalesce(b.run, r.run) as run, r.step, coalesce(b.rule, r.rule) as rule,
        coalesce(b.judged_as, r.judged_as) as judged_as,
        b.* exclude (run, step, rule, judged_as), reason
    from (select *, '' as step from beyond) b
    full join refused r on r.run = b.run and r.rule = b.rule and coalesce(r.step, '') = b.step
)
select run_id, step, rule, coalesce(tres, case rule when 'cpus' then 'cpu' when 'memory' then 'mem' end) as tres,
    case when rule = 'gpu-required' then 'a GPU or whole nodes' when most is null then 'a line without it'
        else 'at most ' || most end
        as expected,
    'the policy of ' || judged_as || ', with ' || e.source as expected_from,
    case when rule = 'gpu-required' then 'neither' when held is null then 'a refused option'
        else held::varchar end as actual,
    if(reason is null and is_explained, 'info', 'warning') as severity,
    (held - most) * (elapsed_s / 3600) as hours_at_stake,
    case when reason is not null then format('A command line on {} breaks the rule {}', judged_as, rule)
        else format('A job on {} holds {}{}', judged_as, fault,
            if(is_explained, ', without asking for CPUs', '')) end as cause,
    concat_ws('; ', reason, case when rule = 'gpu-required' then 'the job holds ' || fault
        else format('the job holds {}={}, and the policy allows {}', b.tres, held, most::varchar) end)
        -- A refusal rests on the policy alone.
        || if(held is null, '', caveat) as message
from broken b join policy_runs using (run) join snapshots e using (snapshot) join job_rows using (run)
