/*
row = """
A run that started: its identity, corrected counts and `wait_s`; what it used, as `cpu_time_s`, `peak_mem_mib`, \
`peak_gpu_mem_mib` and `energy_j`; and the shares `cpu_efficiency`, `mem_efficiency`, `time_efficiency` and \
`gpu_peak_util`. What was not measured is null. Only `seconds` is clipped to the period."""
kind = "view"
*/
with known_runs as (
    select *, if(is_time_unknown or start_time is not null and not has_finished(state, end_time)
            or state in ('RUNNING', 'SUSPENDED'), null, nullif(ran_s, 0)) as known_s,
        -- A resize parts a job's time between two runs, but not the use of its steps.
        known_s is not null and state is distinct from 'RESIZING' and not follows_resize as has_own_steps,
        -- The period can have cut the record from before a resize, which has the batch step.
        coalesce(start_time <= submit_time and submit_time <= getvariable('period_start'), false) as may_follow_resize
    from started_runs
), measured_runs as (
    select r.* replace (if(may_follow_resize and u.run_id is null, null, wait_s) as wait_s), u.* exclude (run_id)
    from known_runs r
    -- A window or a purge can have cut a run's first steps.
    left join run_use u on u.run_id = r.run_id
        and has_own_steps and not coalesce(first_step > 0 and steps_since > start_time, false)
        and (has_opening_step or not may_follow_resize)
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
