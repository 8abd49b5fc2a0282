/*
row = "A step of a finished job whose end was never recorded."
*/
select run, step from step_rows where list_contains(table_notes, 'left-open')
