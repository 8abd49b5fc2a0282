-- The accounts below $tops whose lines were closed before the tree had them there, and so are not selected.
select distinct paths.account
from closed_lines line join account_paths paths on paths.account = split_part(line.account_path, ',', 1)
    and coalesce(paths.cluster = coalesce(lower(line.cluster), ''), true) and from_time >= since and from_time < until
where amount is distinct from 0
    and list_has_any(string_split(paths.account_path, ','), $tops::varchar[])
    and not list_has_any(string_split(line.account_path, ','), $tops::varchar[])
order by paths.account
