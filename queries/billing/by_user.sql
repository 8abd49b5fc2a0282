select "user", unit,
    sum(recorded) as recorded, sum(correction) as correction, sum(carried) as carried, sum(credit) as credit,
    sum(amount) as amount, sum(unpriced)::bigint as unpriced
from bill_sums group by all order by unit, amount desc, "user"
