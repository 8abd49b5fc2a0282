/*
row = "What the steps of one run used. A figure is null if that of any step is missing or cannot be true."
kind = "view"
*/
with sound_steps as (
    select run_id, step, try_cast(split_part(step, '+', 1) as bigint) as number,
        -- The extern step holds only what ssh brings in, and a step that failed to launch has no figures.
        step <> 'extern' and coalesce(greatest(life_s, elapsed_s) > 1, true) as must_be_measured,
        case
            when is_cpu_overflowed then null
            when is_cpu_time_lost then sampled_cpu_time_s
            when cpu_time_s > 0 or sampled_cpu_time_s is not null then coalesce(cpu_time_s, sampled_cpu_time_s)
        end as used_cpu_s,
        case
            when is_memory_overflowed or is_memory_total_short then null
            else coalesce(total_rss_mib, if(tasks = 1 or step = 'batch', max_rss_mib, null))
        end as used_mem_mib,
        -- A step that waited in its job's queue has no Start, and so an Elapsed of 0 however long it ran.
        coalesce(start_time is null and elapsed_s = 0 and total_gpu_util > 0, false) as has_untimed_gpu_use,
        if(is_gpu_overflowed or is_gpu_total_short, null, total_gpu_util / 100)
            * if(is_suspended_too_long, life_s, coalesce(elapsed_s, life_s)) as peak_gpu_s,
        total_gpu_mem_mib, energy_j,
        is_cpu_overflowed, is_memory_overflowed, is_gpu_overflowed, is_energy_overflowed
    from judged_steps_of('steps')
)
select run_id, count(distinct number) <= max(number) as lacks_numbers, bool_or(not is_numbered(step)) as has_opening_step,
    if(bool_or(is_cpu_overflowed or must_be_measured and used_cpu_s is null), null, sum(used_cpu_s)) as cpu_time_s,
    case
        when bool_or(is_memory_overflowed or must_be_measured and used_mem_mib is null) then null
        -- A step that ends before its first sample has 0.
        when bool_or(step <> 'extern' and used_mem_mib > 0) then max(used_mem_mib)
    end as peak_mem_mib,
    if(bool_or(is_gpu_overflowed or has_untimed_gpu_use or must_be_measured and peak_gpu_s is null), null,
        sum(peak_gpu_s)) as peak_gpu_s,
    if(bool_or(is_gpu_overflowed), null, max(total_gpu_mem_mib)) as peak_gpu_mem_mib,
    coalesce(bool_or(is_energy_overflowed), false) as has_impossible_energy,
    -- The extern step spans the run. Without one, Slurm too adds up all steps.
    nullif(coalesce(nullif(max(energy_j) filter (step = 'extern'), 0), sum(energy_j)), 0) as energy_j
from sound_steps group by run_id
having not bool_and(step = 'extern')
