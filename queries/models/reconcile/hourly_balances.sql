/*
row = "An account's TRES in one hour: what its jobs used, what the rollup should hold, and what it holds."
*/
with of_jobs as (
    select cluster, hour, account, tres, job_seconds, due_seconds, count * borderline_s as leeway, spared_at_most,
        spared_in_all
    from hourly_charges
), of_rollups as (
    select cluster, since as hour, account, tres, seconds::hugeint as rollup_seconds
    from rollups where grain = 'hour' and is_rolled_up_by_time(tres)
), of_reservations as (
    select cluster, hour, account, tres, reservation,
        ceil(share * seconds_in_hour(since, until, hour))::hugeint as idle_at_most
    from reservations join rollup_hours using (cluster) where since < hour + hour_s() and until > hour
)
select cluster, hour, account, tres, not_compared, precedes_jobs,
    coalesce(sum(job_seconds), 0) as job_seconds, coalesce(sum(due_seconds), 0) as due_seconds,
    coalesce(sum(rollup_seconds), 0) as rollup_seconds, coalesce(sum(leeway), 0) as leeway,
    coalesce(sum(idle_at_most), 0) as idle_at_most, coalesce(sum(spared_at_most), 0) as spared_at_most,
    coalesce(sum(spared_in_all), 0) as spared_in_all,
    list(distinct reservation) filter (reservation is not null) as reservations
from (from of_jobs union all by name from of_rollups union all by name from of_reservations)
join rollup_hours using (cluster, hour)
group by cluster, hour, account, tres, not_compared, precedes_jobs
