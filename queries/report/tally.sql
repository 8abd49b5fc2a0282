with of_faults as (
    select count(*) as faults, count(*) filter (status = 'waived') as waived,
        count(*) filter (status = 'resolved') as resolved,
        count(*) filter (is_open and rank = 1) as errors, count(*) filter (is_open and rank = 2) as warnings,
        count(*) filter (status = 'new' and rank < 3) as new,
        coalesce(bool_or(stake.tres = 'gres/gpu'), false) as concerns_gpus
    from report_faults
), jobs as (
    select min(rank) as rank, bool_or(is_unknown) as is_unknown
    from report_faults where is_open and is_of_job and rank < 3 group by holder
), of_jobs as (
    select count(*) as flagged_jobs, count(*) filter (rank = 1) as wrong_jobs,
        count(*) filter (is_unknown) as unknown_jobs
    from jobs
)
from of_faults, of_jobs
