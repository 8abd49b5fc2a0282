/*
summary = "Idle GPU, CPU and memory hours by user or account, largest first, with the share of hours that was measured."
parameters = { by = { default = "user" } }
*/
with run_hours as (
    select case lower($by)
            when 'user' then "user"
            when 'account' then account
            else error('--param by must be user or account')
        end as name,
        gpus * seconds / 3600 as gpu_hours, cpus * seconds / 3600 as cpu_hours,
        mem_mib / 1024 * seconds / 3600 as gib_hours,
        gpu_peak_util, cpu_efficiency, mem_efficiency
    from efficiency where seconds > 0
)
-- A run that used more than it was given makes up for no other. GPUs were idle for at least these hours.
select name, count(*) as runs,
    sum(gpu_hours * (1 - least(gpu_peak_util, 1))) filter (gpu_peak_util is not null) as idle_gpu_hours,
    sum(gpu_hours * gpu_peak_util) / sum(gpu_hours) filter (gpu_peak_util is not null) as gpu_peak_util,
    sum(if(gpu_peak_util is null, 0, gpu_hours)) / nullif(sum(gpu_hours), 0) as gpu_measured,
    sum(cpu_hours * (1 - least(cpu_efficiency, 1))) filter (cpu_efficiency is not null) as idle_cpu_hours,
    sum(cpu_hours * cpu_efficiency) / sum(cpu_hours) filter (cpu_efficiency is not null) as cpu_efficiency,
    sum(if(cpu_efficiency is null, 0, cpu_hours)) / nullif(sum(cpu_hours), 0) as cpu_measured,
    sum(gib_hours * (1 - least(mem_efficiency, 1))) filter (mem_efficiency is not null) as idle_mem_gib_hours,
    sum(gib_hours * mem_efficiency) / sum(gib_hours) filter (mem_efficiency is not null) as mem_efficiency,
    sum(if(mem_efficiency is null, 0, gib_hours)) / nullif(sum(gib_hours), 0) as mem_measured
from run_hours group by name
order by coalesce(idle_gpu_hours, 0) desc, idle_cpu_hours desc nulls last, name
