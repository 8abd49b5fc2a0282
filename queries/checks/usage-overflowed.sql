/*
summary = "A step's CPU time, memory, GPU use or energy is more than any hardware could give."
severity = "warning"
needs = ["usage"]
why = "A counter has overflowed or gone below 0. One such step outweighs all others in a sum or an average."
exceptions = """
Use above the allocation, which is real where cores or memory are not constrained. The bounds are 4096 CPUs and 200 kW \
for each node, and 64 PiB for a step."""
remedy = "Leave the figure out, as `efficiency` does. The job's allocation and its charge are not affected."
*/
with figures as (
    select run_id, step, unnest([
        {tres: 'cpu', what: 'CPU time', amount: greatest(cpu_time_s, sampled_cpu_time_s), unit: 's',
            is_wrong: is_cpu_overflowed},
        {tres: 'mem', what: 'memory use', amount: greatest(max_rss_mib, total_rss_mib), unit: 'MiB',
            is_wrong: is_memory_overflowed},
        {tres: 'gres/gpu', what: 'GPU use', amount: greatest(max_gpu_util, total_gpu_util, total_gpu_mem_mib),
            unit: 'percent or MiB', is_wrong: is_gpu_overflowed},
        {tres: 'energy', what: 'energy', amount: energy_j, unit: 'J', is_wrong: is_energy_overflowed}
    ], recursive := true)
    from judged_steps_of('run_steps')
    where is_cpu_overflowed or is_memory_overflowed or is_gpu_overflowed or is_energy_overflowed
)
select run_id, step, tres, 'a possible figure' as expected, 'the step''s nodes and time' as expected_from,
    format('{:.0f}', amount) as actual, 0 as hours_at_stake, format('A step''s {} is impossibly large', what) as cause,
    format('the {} of {} is {:.3g} {}', what, record_name(step), amount, unit) as message
from figures where is_wrong
