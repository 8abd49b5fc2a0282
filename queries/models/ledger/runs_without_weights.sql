/*
row = "A run with a doubted count whose billing weights this audit lacks, and of which it has found nothing new."
*/
select run_id, any_value(submit_time) as submit_time from all_findings
where run_id in (select run_id from flagged_runs where run not in (
    select run from described_runs join snapshot_rows using (snapshot) where has_partitions))
group by run_id
having bool_or(resolved_at is null and doubts in ('count', 'allocation'))
    and not bool_or(is_found and is_news or resolved_at is not null and was <> 'resolved')
