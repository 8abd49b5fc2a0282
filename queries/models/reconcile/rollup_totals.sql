/*
row = "An account's TRES over the period: the seconds of its jobs, and of the hourly rollups."
*/
select cluster, account, tres, sum(job_seconds) as job_seconds, sum(rollup_seconds) as rollup_seconds
from hourly_balances group by all having sum(job_seconds) + sum(rollup_seconds) > 0
