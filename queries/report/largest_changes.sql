-- The largest corrections, and some of the runs that are unknown.
with chosen as (
    (from report_changes where not is_unknown and (effect > 0 or mps <> 0 or shards <> 0)
        order by effect desc, abs(mps) + abs(shards) desc, run_id limit $most)
    union all
    (from report_changes where is_unknown order by effect desc, run_id limit $most // 2)
), telling as (
    -- A lost allocation has a reason for every TRES. That of the times and one of the counts say enough.
    select distinct on (run_id, tres is null) run_id, tres, reason
    from corrections semi join chosen using (run_id)
    order by run_id, tres is null, basis <> 'unknown', tres_priority(tres) desc, tres
), reasons as (
    select run_id, array_to_string(list_sort(list(distinct reason)), ' ') as reason from telling group by run_id
)
select chosen.*, cluster, job_id, "user", account, basis, reasons.reason
from chosen join changed_jobs using (run_id) join reasons using (run_id)
order by is_unknown, effect desc, run_id
