/*
row = "A row of `bill_lines`, with its amount split into `recorded`, `correction`, `carried` and `credit`."
kind = "view"
*/
-- `amount - amount` is 0, or null with the amount.
select *, carried_from is null and job_id is null as is_credit,
    if(carried_from is null and not is_credit, amount - recorded, amount - amount) as correction,
    if(carried_from is not null, amount, amount - amount) as carried,
    if(is_credit, amount, amount - amount) as credit
from bill_lines
