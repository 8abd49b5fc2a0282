-- A bill's closed and carried lines, without each unknown charge that a later line of the same bill takes up.
from booked_lines line
where amount is not null or not exists (
    from booked_lines later
    where later.carried_from = coalesce(line.carried_from, line.period_start)
        and coalesce(later.period_start, 'infinity') > line.period_start
        and (later.run_id, later.account, later.unit) is not distinct from (line.run_id, line.account, line.unit)
)
