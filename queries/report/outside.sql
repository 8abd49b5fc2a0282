-- The open faults that the report is not about. Nearly all are of runs, whose other ids then need not be read.
with faults as (
    select min(rank) as rank from report_findings anti join report_changes using (run_id)
    where not is_wanted and run_id is not null group by hash(cause, run_id)
    union all
    select min(rank) from report_findings where not is_wanted and run_id is null group by cause, holder
)
select count(*) filter (rank = 1) as errors, count(*) filter (rank = 2) as warnings from faults
