-- An account includes those below it. What is above the selected accounts, $tops, would be only a part, and is left out.
with paths as (
    select *, coalesce(string_split(account_path, ','), [null]) as path,
        coalesce(list_position(list_transform(path, lambda name: name in $tops::varchar[]), true), 1) as top
    from bill_sums
), levels as (
    select *, unnest(range(top, len(path) + 1)) as level from paths
)
select path[level] as account, path[:level - 1][-1] as parent, min(level - top) as depth, unit,
    sum(recorded) as recorded, sum(correction) as correction, sum(carried) as carried, sum(credit) as credit,
    sum(amount) as amount, sum(unpriced)::bigint as unpriced
from levels group by account, parent, unit, level = top order by unit, min(path[:level])
