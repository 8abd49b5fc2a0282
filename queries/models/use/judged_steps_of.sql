/*
row = "A step of `steps`, `run_steps` or `step_rows`, with which of its figures of use cannot be true."
kind = "macro"
parameters = ["relation"]
*/
-- Cores need not be constrained, and a step can outlive its clock a little. So the bounds are those of any hardware.
with bounds as (
    select 4096 as most_cpus_in_a_node, 2 ** 36 as most_mib_in_a_step, 200000 as most_watts_of_a_node,
        200000 as most_nodes, 3600 as clock_slack_s, 2 ** 32 - 2 as unset_32_bits,
        -- sacct rounds sizes to a hundredth of their unit, which is commonly G.
        0.99 as size_rounding, 10.24 as size_rounding_mib,
        -- Start, End and each suspension are stamped in whole seconds, and apart.
        60 as suspension_slack_s
), timed_steps as (
    select *, seconds_between(start_time, end_time) as life_s,
        coalesce(nullif(nodes, 0), most_nodes)::double * (greatest(life_s, elapsed_s) + clock_slack_s) as most_node_seconds
    from query_table(relation), bounds
)
select *,
    -- Both user and system time can be the 32-bit mark for "not set".
    greatest(cpu_time_s, sampled_cpu_time_s) > most_cpus_in_a_node * most_node_seconds
        or floor(cpu_time_s) in (unset_32_bits, 2 * unset_32_bits) as is_cpu_overflowed,
    greatest(max_rss_mib, total_rss_mib) > most_mib_in_a_step as is_memory_overflowed,
    greatest(max_gpu_util, total_gpu_util) >= unset_32_bits
        or total_gpu_mem_mib > most_mib_in_a_step as is_gpu_overflowed,
    energy_j > most_watts_of_a_node * most_node_seconds as is_energy_overflowed,
    -- Processes that ssh brings into the extern step add their last sample to its total, and no user or system time.
    step <> 'extern' and cpu_time_s = 0 and sampled_cpu_time_s > 0 as is_cpu_time_lost,
    step <> 'extern' and total_rss_mib < max_rss_mib * size_rounding - size_rounding_mib as is_memory_total_short,
    step <> 'extern' and total_gpu_util < max_gpu_util as is_gpu_total_short,
    times_exact and life_s >= 0 and suspended_s > life_s + suspension_slack_s as is_suspended_too_long
from timed_steps
