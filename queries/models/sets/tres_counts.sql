/*
row = "An entry of a TRES string, or the total of a GRES that it has only by type."
kind = "view"
*/
select set_id, tres, name, type, count, rounding from tres_entries
union all
from typed_sums
