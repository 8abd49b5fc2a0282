/*
row = "What one of a run's own records says of a disputed count. A copy of another record is no witness."
*/
with disputed as (
    select c.*, node_count,
        run in (from runs_sized_as_asked) and starts_with(tres, 'gres/')
            and (type is null or run not in (
                select run from flagged_counts where type is null and request > typed)) as got_its_request,
        run in (select run from flagged_records where record = 'extern') as has_extern,
        -- With this option a job can really get fewer GPUs than its request has, or more.
        name = 'gres/gpu' and run in (from jobs_with_option(['gpus-per-socket'])) as is_by_socket
    from disputed_counts join flagged_counts c using (run, tres) join flagged_runs using (run)
    where tres <> 'billing'
), claims as (
    select run, tres, rounding, unnest([
        {witness: 'AllocTRES', says: job, low: job, is_exact: true},
        {witness: 'the typed entries', says: typed, low: if(typed > coalesce(job, 0), typed, null), is_exact: false},
        {witness: 'the extern step', says: coalesce(extern, 0), is_exact: true,
            low: if(extern is distinct from coalesce(job, typed) and has_extern and (extern > 0 or tres <> 'mem'),
                coalesce(extern, 0), null)},
        {witness: 'the batch step', says: if(node_count = 1, batch, null), low: nullif(batch, 0),
            is_exact: node_count = 1 and is_device(name)},
        {witness: 'a numbered step', says: steps, low: nullif(steps, 0), is_exact: false},
        {witness: 'ReqTRES', says: request, low: if(is_by_socket, null, nullif(request, 0)), is_exact: got_its_request}
    ], recursive := true)
    from disputed
)
from claims where low is not null
    and not (witness = 'AllocTRES' and (run, tres) in (select (run, tres) from bug_claims where discredits_job))
