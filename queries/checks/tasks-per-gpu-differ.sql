/*
summary = "A step's tasks are not its GPUs times --ntasks-per-gpu."
severity = "warning"
needs = ["AllocTRES", "SubmitLine", "steps"]
why = "--ntasks-per-gpu and --ntasks-per-tres fix the tasks from the GPUs, or the GPUs from the tasks."
exceptions = """
A step that gives its own size can have fewer tasks. The step's GPUs count, not those of a whole-node job. It is \
`info` for a job that waited or passed a filter, since its request may have been changed. So it is where Slurm lets \
the number of tasks win: for the option on a step inside a job, under --overcommit, and where the tasks fit the GPUs \
that the job requested but the step has fewer, on several nodes or after an update."""
remedy = "Run `tresaudit probe`, which counts the tasks on each GPU."
*/
with ratios as (
    select s.run_id, step, tasks, own.gpus, coalesce(s.tasks_per_gpu, j.tasks_per_gpu) as ratio,
        s.tasks_per_gpu is not null as is_own,
        is_own and not made_the_job or line_severity = 'info' or tasks > own.gpus * ratio::hugeint and (
            tasks > job.cpus
            or tasks = req.gpus * ratio::hugeint and (own.gpus < job.gpus and s.nodes > 1 or job.gpus < req.gpus)
        ) as may_be_right,
        (made_the_job or s.is_plain) and not (j.tasks_asked is not null and j.names_gpus) as is_whole
    from step_requests s left join job_requests j using (run) join tres_sets own on own.set_id = s.alloc_set
    left join tres_sets job on job.set_id = job_alloc_set left join tres_sets req on req.set_id = job_req_set
    where own.gpus > 0 and not s.was_resized and (s.tasks_per_gpu > 0 or s.is_plain and j.tasks_per_gpu > 0)
        and not (made_the_job and s.is_exclusive)
)
select run_id, step, gpus * ratio::hugeint as expected, tasks as actual,
    format('--ntasks-per-gpu in the {}''s SubmitLine', if(is_own, 'step', 'job')) as expected_from,
    if(may_be_right, 'info', 'warning') as severity,
    format('step {} has {} tasks on {} GPUs, but {} per GPU come to {}', step, tasks, gpus, ratio, expected) as message
from ratios where tasks > expected or is_whole and tasks between 1 and expected - 1
