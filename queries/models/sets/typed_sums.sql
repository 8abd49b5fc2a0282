/*
row = "The total of a GRES that a TRES string has only by type."
*/
select set_id, name as tres, name, null::varchar as type, sum(count)::bigint as count, sum(rounding)::bigint as rounding
from tres_entries where starts_with(name, 'gres/')
group by set_id, name having count(type) = count(*)
