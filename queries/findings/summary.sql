with credible_runs as (
    -- A wrong clock must not stretch the period.
    select is_placeholder, cluster, if(end_time is null, observed_at, null) as open_until,
        if(seconds_ahead(columns('^(submit|start|end)_time$'), observed_at) > widest_zone_gap_s(),
            null, columns('^(submit|start|end)_time$')) as "\1_time"
    from job_rows where selected and was_read
), of_runs as (
    select count(*) filter (not is_placeholder) as jobs,
        coalesce(list(distinct cluster) filter (cluster is not null), []) as clusters,
        min(coalesce(submit_time, start_time, end_time)) as period_start,
        max(greatest(submit_time, start_time, end_time, open_until)) + to_seconds(1) as period_end
    from credible_runs
), of_findings as (
    select count(*) filter (counts and severity = 'error') as errors,
        count(*) filter (counts and severity = 'warning') as warnings,
        count(*) filter (counts and severity = 'info') as infos, count(*) filter (status = 'new') as new,
        count(*) filter (in_this_audit and status = 'waived') as waived,
        count(*) filter (status = 'resolved' and was <> 'resolved') as resolved
    from (select *, in_this_audit and status <> 'waived' as counts from all_findings)
)
select of_runs.*, of_findings.*, row_counts.*,
    (select count(*) from step_rows anti join (from job_rows where (selected and was_read) is not true) using (run))
        as steps,
    (select count(*) from problems where rejected) as rows_rejected
from of_runs, of_findings, (
    select rows_merged,
        (select count(*) from job_rows where was_read and not selected and not is_placeholder)
            + (select count(*) from step_rows where run in (select run from job_rows where was_read and not selected))
            as rows_not_selected
    from merge_counts
) row_counts
