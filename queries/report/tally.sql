with of_faults as (
    select total_where(faults, status = 'waived') as waived, total_where(faults, status = 'resolved') as resolved,
        total_where(faults, is_open and rank = 1) as errors, total_where(faults, is_open and rank = 2) as warnings,
        total_where(faults, status = 'new' and rank < 3) as new, total_where(faults, true) as faults,
        coalesce(bool_or(tres = 'gres/gpu'), false) as concerns_gpus
    from report_alike_faults
), flagged as (
    select rank, is_unknown, faults as jobs from report_alike_faults where is_lone and is_open and is_of_job
    union all
    select min(rank), bool_or(is_unknown), 1
    from report_weighed_faults where not is_lone and is_open and is_of_job and rank < 3 group by holder
), of_jobs as (
    select total_where(jobs, true) as flagged_jobs, total_where(jobs, rank = 1) as wrong_jobs,
        total_where(jobs, is_unknown) as unknown_jobs
    from flagged where rank < 3
)
from of_faults, of_jobs
