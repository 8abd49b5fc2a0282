/*
summary = "A job or step does not have the CPUs or memory that it asked for with each GPU."
severity = "warning"
needs = ["AllocTRES", "SubmitLine"]
why = "--cpus-per-gpu gives at least so many CPUs for each GPU, and --mem-per-gpu exactly so much memory."
exceptions = """
Memory where it is not a consumable resource. A whole-node job can have more. It is `info` for a job that waited or \
passed a job_submit or cli_filter plugin, and an error only where `scontrol show config` shows no such plugin. Slurm \
does not always give the CPUs, so too few are `info` for a step, and for a job on several nodes or on one core \
(--overcommit) unless its ReqTRES has them."""
remedy = "Compare with CpusPerTres and MemPerTres in `scontrol show job` for a like job, or run `tresaudit probe`."
*/
with jobs_asking as (
    select j.*, coalesce(req.gpus, g.asked) as gpus_asked, req.cpus as requested_cpus
    from job_requests j left join tres_sets req on req.set_id = req_set
    left join line_gres g on g.request = j.request and g.tres = 'gres/gpu'
    where coalesce(cpus_per_gpu, mem_per_gpu) > 0 and not was_resized
), records as (
    -- A whole-node job holds GPUs that it did not ask for, and those bring nothing.
    select run_id, null::varchar as step, alloc_set, cpus_per_gpu, mem_per_gpu,
        if(gpus_asked is null and alloc.gpus > alloc.nodes, 'info', line_severity) as line_severity,
        least(gpus_asked, alloc.gpus) as gpus, is_exclusive or alloc.gpus is distinct from gpus_asked as may_have_more,
        requested_cpus, alloc.nodes
    from jobs_asking join tres_sets alloc on alloc.set_id = alloc_set
    union all
    select run_id, step, alloc_set, cpus_per_gpu, mem_per_gpu, 'warning', gpus, false, null, null
    from step_requests join tres_sets on set_id = alloc_set
    where coalesce(cpus_per_gpu, mem_per_gpu) > 0 and not was_resized and not made_the_job
), compared as (
    select *, if(tres = 'cpu', cpus_per_gpu, mem_per_gpu)::hugeint as each_gpu, each_gpu * gpus as wanted,
        if(tres = 'cpu', '--cpus-per-gpu', '--mem-per-gpu') as option
    from records join tres_entries on set_id = alloc_set where tres in ('cpu', 'mem') and count > 0 and gpus > 0
)
select run_id, step, tres, wanted as expected, option || ' in SubmitLine' as expected_from, count as actual,
    if(tres = 'cpu' and (step is not null or may_be_short_of_cpus(count, wanted, requested_cpus, nodes)),
        'info', line_severity) as severity,
    format('{} is not recorded as {} asks', tres, option) as cause,
    format('{} has {}={}, but {}={} for {} GPUs comes to {}',
        record_name(step), tres, count, option, each_gpu, gpus, wanted) as message
from compared
where wanted > 0 and (count + rounding < wanted or tres = 'mem' and count - rounding > wanted and not may_have_more)
