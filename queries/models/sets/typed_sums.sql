/*
row = "The total of a GRES that a TRES string has only by type."
*/
select set_id, name as tres, name, null::varchar as type, typed::bigint as count, rounding
from gres_sums where has_only_types
