/*
row = """
A run's line or a credit by today's records, with its `account_path`. One that falls in a closed period has that \
period's start as `carried_from`."""
kind = "view"
*/
with lines as (
    from run_lines
    union all by name
    select closed_period, cluster, account, dated as submit_time, dated as from_time, unit, 0::decimal(18, 6) as recorded,
        -amount as amount, reason, false as lacks_factor
    from credits
)
select closed_period as carried_from, lines.* exclude (closed_period, submit_time),
    coalesce(account_path, lines.account) as account_path
from lines left join account_paths paths on paths.account = lines.account
    and coalesce(paths.cluster = coalesce(lower(lines.cluster), ''), true)
    and coalesce(submit_time, now()) >= since and coalesce(submit_time, now()) < until
