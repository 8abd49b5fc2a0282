/*
row = "A run that has steps, with the kinds that it has."
*/
select run, bool_or(step = 'batch') as has_batch, bool_or(not is_numbered(step)) as has_opening_step,
    count(*) filter (is_numbered(step)) as numbered_steps
from step_rows group by run
