/*
row = "A finding that follows from the Start of a record that a resize opened, which is the job's first."
*/
select finding_id
from open_findings f join flagged_runs using (run)
where step is null and start_time < submit_time and (check_id <> 'impossible-times' or rule = 'start')
    and (run in (select run from perhaps_resized_runs where has_earlier_record)
        or run in (select run from flagged_counts where tres in ('cpu', 'node') and job < request))
