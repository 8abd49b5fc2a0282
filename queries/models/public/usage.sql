/*
row = """
A run that used time within the period of `-S` and `-E`: the columns of `jobs`, with `from_time`, `until_time` and \
`seconds` clipped to the period."""
kind = "view"
*/
-- Suspended time is spread evenly over the run, since records do not say when it was; so periods add up exactly.
with spans as (
    select *, epoch(start_time) as first,
        case
            when end_time is not null then epoch(end_time)
            when state in ('RUNNING', 'SUSPENDED') then greatest(epoch(observed_at), first)
            else first + elapsed_s + coalesce(suspended_s, 0)
        end as last,
        if(end_time is null and start_time is not null, greatest(0, last - first - coalesce(suspended_s, 0)), elapsed_s)
            as ran_s,
        greatest(first, epoch(getvariable('period_start'))) as clipped_first,
        least(last, epoch(getvariable('period_end'))) as clipped_last
    from jobs
)
select * exclude (first, last, ran_s, clipped_first, clipped_last),
    to_timestamp(clipped_first) as from_time, to_timestamp(clipped_last) as until_time,
    if(first is null, ran_s, ran_s * greatest(0, clipped_last - clipped_first) / nullif(last - first, 0)) as seconds
from spans where seconds > 0
