-- What each [[adjust]] has `selected`: several runs of one job, or jobs that only share an id.
with ids as (
    select adjustment, count(distinct run_id) > count(distinct (cluster, job_id)) as has_several_runs,
        count(distinct cluster) filter (state is distinct from 'REVOKED') > 1 or count(distinct "user") > 1
            or max(earlier_jobs) > min(earlier_jobs) or count(distinct job_id = job_number(job_id)) > 1 as has_namesakes
    from with_earlier_jobs('selected') group by adjustment, job_number(job_id)
)
select adjustment, bool_or(has_several_runs) as has_several_runs, bool_or(has_namesakes) as has_namesakes
from ids group by adjustment
