/*
row = """
A run that started: its identity, corrected counts and `wait_s`; what it used, as `cpu_time_s`, `peak_mem_mib`, \
`peak_gpu_mem_mib` and `energy_j`; and the shares `cpu_efficiency`, `mem_efficiency`, `time_efficiency` and \
`gpu_peak_util`. What was not measured is null. Only `seconds` is clipped to the period."""
kind = "view"
*/
with known_runs as (
    select *, if(is_time_unknown or start_time is not null and not has_finished(state, end_time)
            or state in ('RUNNING', 'SUSPENDED') or not times_exact, null, nullif(ran_s, 0)) as known_s
    from started_runs
), runs_with_lost_steps as (
    select run_id from findings
    where check_id in ('batch-step-missing', 'step-number-gap') and severity <> 'info' and status <> 'resolved'
), doubted_runs as (
    select *,
        -- The period can have cut the record from before a resize, which has the batch step.
        follows_resize or has_opening_step is not true
            and coalesce(start_time <= submit_time and submit_time <= getvariable('period_start'), false)
            as may_follow_resize,
        -- sacct leaves out the steps outside its window. That may have been the period, if none lies beyond its edge.
        coalesce(start_time < steps_since and lacks_numbers
            or start_time < getvariable('period_start') and getvariable('period_start') <= steps_since and source <> 'db'
            or steps_until <= getvariable('period_end') and getvariable('period_end') < end_time, false) as may_lack_steps,
        -- A resize parts a job's time between two runs, but not the use of its steps.
        known_s is not null and state is distinct from 'RESIZING' and not may_follow_resize and not may_lack_steps
            and run_id not in (from runs_with_lost_steps) as is_measured
    from known_runs left join run_use using (run_id)
), measured_runs as (
    select * replace (
        if(may_follow_resize, null, wait_s) as wait_s,
        if(is_measured, cpu_time_s, null) as cpu_time_s, if(is_measured, energy_j, null) as energy_j,
        if(is_measured, peak_mem_mib, null) as peak_mem_mib, if(is_measured, peak_gpu_s, null) as peak_gpu_s,
        if(is_measured, peak_gpu_mem_mib, null) as peak_gpu_mem_mib)
    from doubted_runs
), gpu_runs as (
    -- Slurm records 0 for a GPU that it cannot ask. So 0 counts only where some run has shown more.
    select distinct cluster, node_list, gpu_type, true as can_measure_gpus
    from measured_runs where peak_gpu_s > 0 or peak_gpu_mem_mib > 0
)
select run_id, r.cluster, job_id, job_name, "user", account, "partition", qos, state, submit_time, start_time, end_time,
    wait_s, ran_s::bigint as elapsed_s, seconds, cpus, mem_mib, gpus, r.gpu_type, cpu_time_s, peak_mem_mib,
    if(can_measure_gpus, peak_gpu_mem_mib, null) as peak_gpu_mem_mib,
    if(list_contains(unknown_tres, 'cpu'), null, cpu_time_s / nullif(cpus * known_s, 0)) as cpu_efficiency,
    if(list_contains(unknown_tres, 'mem'), null, peak_mem_mib / nullif(mem_mib, 0)) as mem_efficiency,
    known_s / nullif(time_limit_s, 0) as time_efficiency,
    if(can_measure_gpus and not coalesce(list_contains(unknown_tres, 'gres/gpu'), false),
        peak_gpu_s / nullif(gpus * known_s, 0), null) as gpu_peak_util,
    if(has_impossible_energy, null, energy_j) as energy_j
from measured_runs r
left join gpu_runs g
    on (g.cluster, g.node_list, g.gpu_type) is not distinct from (r.cluster, r.node_list, r.gpu_type)
