/*
row = "The lines of one user, account path and unit, summed. `unpriced` counts those that the sums leave out."
*/
select unit, account_path, "user", sum(columns('^(recorded|correction|carried|credit|amount)$')),
    count(*) - count(amount) as unpriced, count(*) filter (recorded < 0) as negative_charges,
    bool_or(carried <> 0) as has_carried, bool_or(credit <> 0) as has_credit,
    list(distinct coalesce(qos, '(none)')) filter (lacks_factor) as qos_without_factor
from line_figures group by unit, account_path, "user"
