/*
row = """
A run that used time within the period of `-S` and `-E`: the columns of `jobs`, with `from_time`, `until_time` and \
`seconds` clipped to the period."""
kind = "view"
*/
-- Columns that `jobs` has gained come last, so that a script which counts columns keeps working.
select * exclude (first_s, last_s, ran_s, is_in_period, wckey, exit_code, comment, steps_until, lacks_elapsed),
    wckey, exit_code, comment, steps_until, lacks_elapsed
from spans_of('jobs') where seconds > 0
