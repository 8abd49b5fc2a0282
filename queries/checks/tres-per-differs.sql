/*
summary = "The TresPer* fields of scontrol disagree with a job's totals or with its command line."
severity = "error"
needs = ["AllocTRES", "shown jobs"]
why = """
TresPerJob, TresPerNode, TresPerTask, CpusPerTres and MemPerTres are the request as the controller took it, after \
scripts, filters and updates. The allocation must follow from them."""
exceptions = """
Whole nodes and TresPerSocket can give more. Resized jobs are left out. A difference from the command line is `info` \
for a job that waited or passed a job_submit or cli_filter plugin. So is what Slurm can really give: too few CPUs on \
several nodes or on one core, and another count than TresPerTask under CpusPerTres or --overcommit."""
remedy = "Compare the fields with `tresaudit explain` for the job's command line."
*/
with totals as (
    select r.*, t.tres, t.name, t.type, c.count::hugeint as wanted, t.count as found, rounding,
        'TresPer* of scontrol' as source,
        false as has_spare_gpus,
        -- A request for fewer CPUs than tasks is --overcommit.
        t.name = 'gres/gpu' and per_task.count is not null and (
            r.run in (select run from shown_counts where field = 'CpusPerTres')
            or t.count < c.count and req.cpus::hugeint * per_task.count < c.count
        ) as may_be_right
    from shown_records r join shown_counts c using (run) join tres_counts t on t.set_id = alloc_set and t.tres = c.tres
    left join shown_counts per_task
        on per_task.run = r.run and per_task.field = 'TresPerTask' and per_task.tres = c.tres
    left join tres_sets req on req.set_id = req_set
    where c.field = 'TresPer'
    union all
    select r.*, t.tres, t.name, null, c.count::hugeint * least(a.gpus, asked.count) as wanted, t.count, rounding,
        c.field || ' of scontrol', a.gpus > asked.count,
        t.tres = 'cpu' and may_be_short_of_cpus(t.count, wanted, req.cpus, a.nodes)
    from shown_records r join shown_counts c using (run) join tres_sets a on a.set_id = alloc_set
    left join tres_sets req on req.set_id = req_set
    join shown_counts asked on asked.run = r.run and asked.field = 'TresPer' and asked.tres = 'gres/gpu'
    join tres_counts t on t.set_id = alloc_set and t.tres = if(c.field = 'CpusPerTres', 'cpu', 'mem')
    where c.field in ('CpusPerTres', 'MemPerTres') and c.tres = 'gres/gpu'
        -- `scontrol update MinMemoryNode` replaces MemPerTres but leaves it shown.
        and not (c.field = 'MemPerTres' and has_node_memory)
        -- A partition's default is shown here too, and gives way to the job's own -c or --mem.
        and r.run in (
            select run from job_requests where if(c.field = 'CpusPerTres', cpus_per_gpu, mem_per_gpu) = c.count)
), typed as (
    select run, tres, if(per_node > 0, 'TresPerNode', 'TresPerJob') as field, coalesce(per_node, asked) as given,
        option, line_severity
    from job_gres_asked where type is null and asked > 0 and (per_node > 0 or option = '--gpus') and not was_resized
    union all
    select run, 'gres/gpu', unnest(['CpusPerTres', 'MemPerTres']), unnest([cpus_per_gpu, mem_per_gpu]),
        unnest(['--cpus-per-gpu', '--mem-per-gpu']), line_severity
    from job_requests where coalesce(cpus_per_gpu, mem_per_gpu) > 0
)
select run_id, 'total' as rule, tres, wanted as expected, source as expected_from, found as actual,
    if(may_be_right, 'info', 'error') as severity,
    case
        when state = 'RESIZING' then overwritten_by_resize()
        when is_device(name) and found < wanted and nodes > 1 and severity = 'error' then booked_too_low(name)
        else format('{} does not follow from the TresPer* fields', name)
    end as cause,
    format('{} comes to {}={}, but AllocTRES has {}', source, tres, wanted, found) as message, null as hours_at_stake,
    if(starts_with(tres, 'gres/'), 'count', null) as doubts
from totals join tres_sets on set_id = alloc_set
where found > 0 and wanted > 0
    and (found + rounding < wanted
        or found - rounding > wanted and tres <> 'cpu' and not may_be_whole and not has_spare_gpus)
-- A type that is wrong along with its total is the same fault.
qualify type is null or not bool_or(type is null) over (partition by run, name)
union all
select run_id, t.field, t.tres, given, option || ' in SubmitLine', coalesce(count, 0),
    if(option = '--gpus-per-node', 'info', line_severity), 'The controller''s request is not that of the command line',
    format('{} asks for {}, but {} has {} for {}', option, given, t.field, coalesce(count, 0), t.tres), 0, null
from shown_records join typed t using (run)
left join shown_counts c on c.run = t.run and c.field = t.field and c.tres = t.tres
where given <> coalesce(count, 0)
