/*
row = "An `item` of `settled_lines` that is due at another amount than was billed, or has newly become known or unknown."
*/
with balances as (
    select item, any_value(run_id) as run_id, bool_or(not is_due) as was_billed,
        -- A run of unknown length has no line in the later periods that it was billed in.
        bool_or(is_due and amount is null or run_id in (select run_id from changed_jobs where is_time_unknown))
            is true as is_unknown,
        coalesce(max(period_start) filter (amount is null) = max(period_start), false) as was_unknown,
        not list_has_all(list(formula) filter (not is_due), list(formula) filter (is_due)) as has_other_rate,
        coalesce(sum(if(is_due, amount, -amount)), 0) as difference
    from settled_lines group by item
    having is_unknown <> was_unknown or not is_unknown and difference <> 0
), erased_and_billed as (
    -- Without its user, a run may match another rate or adjustment than it did.
    select run_id from frozen_lines where run_id in (select run_id from jobs where erased)
)
-- Pruned runs are skipped: a missing record is no refund.
select item, was_billed, has_other_rate, if(is_unknown, null, difference)::decimal(18, 6) as difference
from balances anti join erased_and_billed using (run_id)
where run_id is null or run_id in (select run_id from jobs)
