/*
row = "An account's rollup of a TRES in one hour that nothing explains, with the jobs that fit it best."
kind = "view"
*/
with gaps as (
    from rollup_gaps where excuse is null and rest <> 0
), extern_steps as (
    select run_id, alloc_tres from tables_after where step = 'extern'
), candidates as (
    select g.cluster, g.hour, g.account, g.tres, c.job_id, c.due_seconds,
        extern.alloc_tres[g.tres] - c.count as extern_excess,
        case
            when extern_excess <> 0 and rest = extern_excess * charged_s then 1  -- Its allocation was changed.
            when rest = -c.due_seconds then 2  -- All of it is missing.
            when rest % nullif(charged_s, 0) = 0 then 3  -- Its seconds divide the gap.
            else 4
        end as fit
    from gaps g
    join hourly_charges c
        on (c.cluster, c.hour, c.tres) = (g.cluster, g.hour, g.tres) and c.account is not distinct from g.account
    left join extern_steps extern using (run_id)
), best_candidates as (
    from candidates qualify fit = min(fit) over (partition by cluster, hour, account, tres)
), suspects as (
    select cluster, hour, account, tres, list(job_id order by due_seconds desc, job_id)[:most_jobs_named()] as jobs
    from best_candidates group by all
)
select 'rollups' as comparison, g.cluster, g.account, g.tres as field, to_timestamp(g.hour) as since, rest as seconds,
    (due_seconds + idle)::varchar as listed, rollup_seconds::varchar as tables, jobs
from gaps g
left join suspects s
    on (s.cluster, s.hour, s.tres) = (g.cluster, g.hour, g.tres) and s.account is not distinct from g.account
