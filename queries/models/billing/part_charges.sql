/*
row = "A row of `charged_parts` that has a rate or should have one, with its `share` of the run's charge and its `hours`."
kind = "view"
*/
-- A share is the difference of two rounded running totals, so a run's shares add up exactly however it is cut.
with progress as (
    select *,
        case when since_s <= first_s then 0 else (since_s - first_s) / (last_s - first_s) end as done_before,
        case when until_s >= last_s then 1 else (until_s - first_s) / (last_s - first_s) end as done_after
    from rated('charged_parts')
)
select *, ran_s * (done_after - done_before) / 3600 as hours,
    try_cast(charge * done_after as decimal(18, 6)) - try_cast(charge * done_before as decimal(18, 6)) as share,
    coalesce(doubt, if(share is null, 'the formula gives no amount', null)) as why_unpriced
from progress
