-- Those of `untyped_runs` that an open period prices by a formula of $by_type, and by none of $by_total.
select count(*) as count, min(job_id) as example
from (
    select any_value(job_id) as job_id from bill_lines semi join untyped_runs using (run_id)
    where period_start is null and amount is not null
    group by run_id
    having bool_or(list_contains($by_type::varchar[], formula)) and not bool_or(list_contains($by_total::varchar[], formula))
)
