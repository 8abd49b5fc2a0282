/*
row = "A GRES of a TRES string, with the sum of its `typed` entries and its `untyped` entry."
*/
select set_id, name, sum(count) filter (type is not null) as typed, max(count) filter (type is null) as untyped,
    sum(rounding)::bigint as rounding, count(type) = count(*) as has_only_types
from tres_entries where starts_with(name, 'gres/') group by set_id, name
