-- The hours in which the selected runs ran. Of an open run that the store has, only the hours since then are news.
with spans as (
    select if(end_time is null and submit_time < known_until, greatest(start_time, known_until), start_time) as first,
        coalesce(end_time, observed_at, start_time) as last
    from (select *, map($clusters::varchar[], $latest::timestamptz[])[coalesce(cluster, '')] as known_until from job_rows)
    where selected and start_time is not null
    union all
    select start_time, start_time from loose_steps where start_time is not null
), hours as (
    select distinct epoch_us(least(first, last)) // 3600000000 as first, epoch_us(greatest(first, last)) // 3600000000 + 1 as last
    from spans
), marked as (
    select *, coalesce(first > max(last) over (order by first, last rows between unbounded preceding and 1 preceding), true) as opens
    from hours
)
select to_timestamp(min(first) * 3600) as period_start, to_timestamp(max(last) * 3600) as period_end
from (select *, sum(opens::int) over (order by first, last) as period from marked) group by period
