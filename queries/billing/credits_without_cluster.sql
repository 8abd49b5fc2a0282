-- Those of open periods, once for each cluster's path to their account. The nulls are what else a bill selects by.
select credits.account, dated, coalesce(account_path, credits.account) as account_path, null::varchar as job_id,
    null::bigint as job_id_raw, null::varchar as "user", null::varchar as "partition", null::varchar as qos
from credits left join account_paths paths on paths.account = credits.account and dated >= since and dated < until
where credits.cluster is null and closed_period is null
