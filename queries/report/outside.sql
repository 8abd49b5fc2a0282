-- The open faults that the report is not about.
with faults as (
    select min(rank) as rank
    from report_findings anti join report_changes using (run_id) where not is_wanted group by cause, holder
)
select count(*) filter (rank = 1) as errors, count(*) filter (rank = 2) as warnings from faults
