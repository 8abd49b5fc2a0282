with of_faults as (
    select total_where(faults, status = 'waived') as waived, total_where(faults, status = 'resolved') as resolved,
        total_where(faults, is_open and rank = 1) as errors, total_where(faults, is_open and rank = 2) as warnings,
        total_where(faults, status = 'new' and rank < 3) as new, total_where(faults, true) as faults,
        coalesce(bool_or(tres = 'gres/gpu'), false) as concerns_gpus
    from report_alike_faults
), jobs as (
    select min(rank) as rank, bool_or(is_unknown) as is_unknown
    from report_weighed_faults where is_open and is_of_job and rank < 3 group by holder
), of_jobs as (
    select count(*) as flagged_jobs, count(*) filter (rank = 1) as wrong_jobs,
        count(*) filter (is_unknown) as unknown_jobs
    from jobs
)
from of_faults, of_jobs
