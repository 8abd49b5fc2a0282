-- Gives each row that a check returned its job's identity, its id and its hours.
create or replace table current_findings as
select
    left(sha256(to_json([check_id, coalesce(f.run_id, nullif(concat_ws(':', f.cluster, f.job_id), '')),
        step, tres, node, rule])), 20) as finding_id,
    f.* replace (
        coalesce(j.cluster, f.cluster) as cluster, coalesce(j.job_id, f.job_id) as job_id,
        coalesce(f.occurred_at, j.start_time, j.submit_time, j.end_time) as occurred_at,
        summable(coalesce(
            f.hours_at_stake,
            if(tres is null, null, abs(try_cast(expected as double) - try_cast(actual as double)) * j.elapsed_s / 3600)
        )) as hours_at_stake
    ),
    j.job_name, j."user", j.account, j."partition", j.submit_time, $now::timestamptz as first_seen,
    check_id as cause_id, null::varchar as bug_id
from found f left join job_rows j using (run_id)
-- A comparison of runs holds only for the hours of which every run is loaded.
where if(
    list_contains($blaming_neighbours::varchar[], check_id),
    (j.selected is not false or not j.was_read and not $is_filtered) and (
        f.occurred_at is null or exists (from context_periods where f.occurred_at between period_start and period_end)),
    j.selected is not false
        or rests_on_next_record(check_id, rule) and f.run_id in (select run_id from stored_before_resize));

-- Rows with one id are one finding, for which the gravest stands.
delete from current_findings where rowid in (
    select rowid from current_findings
    where finding_id in (select finding_id from current_findings group by finding_id having count(*) > 1)
    qualify row_number() over (
        partition by finding_id order by severity_rank(severity), hours_at_stake desc, message) > 1
);
