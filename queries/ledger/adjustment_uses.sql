-- What each [[adjust]] has `selected`: several runs of one job, or jobs that only share an id.
with runs as (
    select adjustment, run_id, cluster, job_id, "user",
        -- A requeue or a resize submits the next run as the one before ends. Much later, the id has come round again.
        submit_time - interval 1 hour > max(coalesce(end_time, 'infinity')) over earlier_runs as comes_much_later,
        -- A runaway has no End to show that. But a job keeps its raw id, and seldom changes its name.
        job_id_raw <> min(job_id_raw) over earlier_runs
            or job_name <> arg_max(job_name, submit_time) filter (end_time is null) over earlier_runs as is_another_job,
        state is not distinct from 'REVOKED' as is_sibling
    from selected
    window earlier_runs as (partition by adjustment, cluster, job_id
        order by submit_time rows between unbounded preceding and 1 preceding)
), ids as (
    select adjustment, count(distinct run_id) > count(distinct (cluster, job_id)) as has_several_runs,
        count(distinct cluster) filter (not is_sibling) > 1 or count(distinct "user") > 1
            or bool_or(comes_much_later or is_another_job) or count(distinct job_id = job_number(job_id)) > 1 as has_namesakes
    from runs group by adjustment, job_number(job_id)
)
select adjustment, bool_or(has_several_runs) as has_several_runs, bool_or(has_namesakes) as has_namesakes
from ids group by adjustment
