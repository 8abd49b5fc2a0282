-- A finding from outside the period counts too if its run distorts the period's usage.
insert into report_covered from report_weighed semi join report_changes using (run_id) where not is_wanted;
