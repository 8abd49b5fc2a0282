select unit, formula, applies_to, count(distinct run_id) as runs, sum(amount) as amount
from bill_lines where formula is not null and amount is not null
group by all order by unit, amount desc, applies_to, formula
