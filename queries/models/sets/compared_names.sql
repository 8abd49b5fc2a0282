/*
row = "A TRES that jobs are given, with a number by which joins are faster."
*/
select tres, tres_name(tres) as name, tres_type(tres) as type, (row_number() over ())::int as tres_id
from (select distinct tres from tres_counts)
qualify not is_usage(name)
