/*
row = """
A TRES string of a flagged run: the `job`'s, its `request`, or that of its `extern` step, its `batch` step or its \
numbered `steps`."""
*/
with records as (
    select run, 'job' as record, alloc_set as set_id from flagged_runs
    union
    -- The record that a resize opens can keep the request from before it.
    select run, 'request', req_set from flagged_runs where run not in (from resized_runs)
    union
    select run, case when step = 'extern' then step when is_numbered(step) then 'steps' else 'batch' end, alloc_set
    from job_steps where run in (select run from flagged_runs) and not is_after_resize
)
from records where set_id in (select set_id from tres_sets where text <> '')
