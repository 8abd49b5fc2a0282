/*
summary = "A step's GPU, MPS or shard count is not what its srun line asks for or inherits."
severity = "warning"
needs = ["AllocTRES", "SubmitLine", "steps"]
why = "A step gets what its srun names. One that names no GRES inherits the job's request."
exceptions = """
The records do not show srun's environment. SLURM_GRES or SLURM_GPUS, set in the script, can make an innocent step \
differ, so only a count from the step's own --gres is an error, and only without a job_submit or cli_filter plugin. \
Counts that the job's script could have changed are not compared. It is `info` where Slurm is known to give what is \
recorded: the job's GPUs despite --gres=none (before 23.02.5, with --cpus-per-gpu or --mem-per-gpu), a count per \
task to a step that gives its own size, and an even part of GPUs that --ntasks-per-gpu spread unevenly."""
remedy = "Compare with `scontrol show step` for a like step, or run `tresaudit probe`. The job's own charge is not affected."
*/
with device_counts as materialized (
    from tres_counts where is_device(name)
), job_gres_options as (
    select run, tres, per_node, asked, option from job_gres_asked
    where abs(requested - asked_at_first) <= rounding and is_device(name)
), wanted as (
    -- Its own options. One per node beats whatever else srun inherits from the job.
    select s.*, g.tres, g.asked as count, g.option || ' in the step''s SubmitLine' as source,
        g.option = '--gres' as is_own,
        'own' as origin
    from step_requests s join line_gres g using (request)
    where g.asked > 0 and (g.per_node > 0 or made_the_job or g.option <> '--ntasks-per-gpu' and exists (
        from job_gres_options j where j.run = s.run and j.tres = tres_name(g.tres) and j.option in ('--gres', '--gpus')
            and g.asked <= coalesce(j.per_node * s.nodes, j.asked)))
    union all
    select s.*, name, 0, '--gres=none in the step''s SubmitLine', false, 'none'
    from step_requests s join tres_counts on set_id = alloc_set where wants_none and type is null
    union all
    select s.*, tres, per_node * nodes, option || ' in the job''s SubmitLine', false, 'line'
    from step_requests s join job_gres_options using (run) where inherits and per_node > 0
    union all
    select s.*, tres, r.count, 'ReqTRES of the job', false, 'request'
    from step_requests s join tres_sets job on job.set_id = job_alloc_set join tres_sets req on req.set_id = job_req_set
    join device_counts r on r.set_id = job_req_set join device_counts a using (tres)
    where a.set_id = job_alloc_set and is_plain and s.nodes = job.nodes and req.nodes = job.nodes and r.type is null
        and r.count = a.count
        and not exists (from job_gres_options j where j.run = s.run and j.tres = r.tres and per_node > 0)
        -- Steps inherit the line's --gpus-per-node even where a script's --gres has replaced it for the job.
        and s.run not in (select run from job_gres_asked where option = '--gpus-per-node' and asked < requested)
), compared as (
    select w.*, coalesce(step.count, 0) as found
    from wanted w join device_counts job on job.set_id = job_alloc_set and job.tres = w.tres
    left join device_counts step on step.set_id = alloc_set and step.tres = w.tres
    where not was_resized and found <> w.count and found <= job.count
        and not (made_the_job and found > w.count) and not (step.count is null and job.type is not null)
        -- A step has no entry where only types are tracked and its own is not.
        and (step.count is not null or exists (from tres_entries e where e.set_id = job_alloc_set and e.tres = w.tres))
)
select run_id, step, tres, count as expected, source as expected_from, found as actual,
    case
        when made_the_job and run not in (select run from job_gres_options) then 'info'
        when origin = 'none' and tres = 'gres/gpu' then 'info'
        when origin = 'line' and tres_name(tres) = 'gres/gpu' and not is_plain and found between 1 and count
            and found % nullif(tasks, 0) = 0
            then 'info'
        when origin = 'request' and count % nodes > 0 and tasks > count and tasks % nullif(count, 0) = 0
            and found between nodes and count
            then 'info'
        when is_own and not (select bool_or(has_filters) from submit_filters) then 'error'
        else 'warning'
    end as severity,
    format('A step''s {} is not what it asked for', tres_name(tres)) as cause,
    format('step {} has {}={}, but {} comes to {}', step, tres, found, source, count) as message, 0 as hours_at_stake
from compared
-- A type that is wrong along with its total is the same fault.
qualify tres_type(tres) is null or not bool_or(tres_type(tres) is null) over (partition by run, step, tres_name(tres))
