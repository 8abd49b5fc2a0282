/*
row = """
A row of `jobs` or `corrected_jobs`, with the run's whole span as `first_s`, `last_s` and `ran_s`, and its part \
within the period as `from_time`, `until_time` and `seconds`."""
kind = "macro"
parameters = ["runs_table"]
*/
-- Suspended time is spread evenly over the run, since records do not say when it was; so periods add up exactly.
with spans as (
    select *,
        case
            when start_time is not null then epoch(start_time)
            -- Without the column Start, a run's time leads up to its end, or else follows its submission.
            when end_time is not null and elapsed_s > 0
                then greatest(0, epoch(end_time) - elapsed_s - coalesce(suspended_s, 0))
            when elapsed_s > 0 then epoch(submit_time)
        end as first_s,
        case
            when end_time is not null then epoch(end_time)
            when state in ('RUNNING', 'SUSPENDED') and start_time is not null then greatest(first_s,
                -- A file can count as read long after it was made.
                least(epoch(observed_at), if(source = 'file', first_s + elapsed_s + suspended_s, null)))
            else first_s + elapsed_s + coalesce(suspended_s, 0)
        end as last_s,
        case
            when end_time is not null or start_time is null then elapsed_s
            -- Without the column Suspended, only Elapsed shows that an open run has not been running throughout.
            when suspended_s is null and times_exact then least(last_s - first_s, elapsed_s)
            -- sacct counts a suspension until it prints the job, which can be well after the reading began.
            when state = 'SUSPENDED' and source = 'sacct' and elapsed_s is not null
                then least(last_s - first_s, elapsed_s)
            else greatest(0, last_s - first_s - coalesce(suspended_s, 0))
        end as ran_s,
        greatest(first_s, epoch(getvariable('period_start'))) as clipped_first,
        least(last_s, epoch(getvariable('period_end'))) as clipped_last
    from query_table(runs_table)
)
select * exclude (clipped_first, clipped_last),
    to_timestamp(clipped_first) as from_time, to_timestamp(clipped_last) as until_time,
    first_s is null or clipped_first < clipped_last
        or clipped_first = first_s and first_s < coalesce(epoch(getvariable('period_end')), 'infinity') as is_in_period,
    case
        when first_s is null then ran_s
        when last_s = first_s then if(is_in_period, ran_s, 0)
        else ran_s * greatest(0, clipped_last - clipped_first) / (last_s - first_s)
    end as seconds
from spans
