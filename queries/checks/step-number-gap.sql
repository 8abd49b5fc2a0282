/*
summary = "A job's step numbers have a gap."
severity = "warning"
needs = ["steps"]
why = "Steps are numbered from 0 without gaps, so the missing ones were lost on their way to slurmdbd."
exceptions = """
The components of a heterogeneous job share one counter, and the records of a resized job too. Up to Slurm 20.11 so \
do those of a requeued job, which is `info` where the earlier run may not be listed. A step that may have ended \
before the earliest listed one is explained by sacct's window or by a purge; without Start and End that is any step \
before the first. A step that cannot get its ports or its share of the interconnect uses up a number, so it is \
`info` where the config has MpiParams=ports or a SwitchType."""
remedy = "Look for an outage of slurmdbd and for `MaxDBDMsgs` in slurmctld's log."
*/
with numbers as (
    select run, split_part(step, '+', 1)::bigint as number, min(start_time) as start_time, max(end_time) as end_time
    from step_rows where is_numbered(step) group by all
), gaps as materialized (
    select run, number, start_time, coalesce(lag(number) over by_number, -1) as before,
        lag(start_time) over by_number as start_before, lag(end_time) over by_number as end_before
    from numbers where run in (select run from numbers group by run having max(number) >= count(*))
    window by_number as (partition by run order by number)
    qualify number > before + 1
), carried_over as (
    -- SubmitLine came with 21.08, which starts from 0 again.
    select gaps.run from gaps join job_rows later using (run)
    join job_rows earlier on earlier.job_id = later.job_id and earlier.cluster is not distinct from later.cluster
    join numbers n on n.run = earlier.run and n.number = gaps.number - 1
    where before < 0 and earlier.run <> later.run and later.submit_line is null
)
select run_id, before + 1 as step, 'a step' as expected, 'the next step''s number' as expected_from, 'none' as actual,
    gaps.start_time as occurred_at,
    case
        when reserves_for_steps then 'info'
        -- Without -D the earlier run is not listed. A requeued job becomes eligible later than its Submit.
        when before < 0 and j.submit_line is null and coalesce(
            slurm_version < '21', j.start_time < release_of_21_08() or j.eligible_time > j.submit_time) then 'info'
        else 'warning'
    end as severity,
    if(number = before + 2, format('step {} is missing', before + 1),
        format('steps {} to {} are missing', before + 1, number - 1)) as message
from gaps join job_rows j using (run) left join run_settings using (run)
where not is_placeholder and not contains(job_id, '+') and steps_listed and case
    when before < 0 then j.start_time >= steps_since
        and run not in (select run from perhaps_resized_runs union all from carried_over)
    -- A step that followed one which is listed ended later than that one.
    else coalesce(start_before >= steps_since or end_before <= gaps.start_time, true)
        or (select min(job_id) = max(job_id) from job_rows)
end
