/*
row = """
A row of `jobs` with the counts and times that the run really had, and the weakest `basis` and every `reason` of \
its corrections. The TRES in `unknown_tres`, and the times if `is_time_unknown`, are left as recorded."""
kind = "view"
*/
select *, []::varchar[] as unknown_tres, false as is_time_unknown, 'recorded' as basis, null::varchar as reason
from jobs anti join run_corrections using (run_id)
union all by name
from changed_jobs
