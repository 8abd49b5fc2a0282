/*
row = "A balance whose rollup is not what is due: a reservation's `idle` time, the `rest`, and any `excuse`."
*/
with gaps as (
    select *, rollup_seconds - due_seconds as gap,
        if(not_compared is null, least(greatest(gap, 0), idle_at_most), 0) as idle,
        gap - idle as rest,
        if(-rest between 1 and spared_at_most, -rest, 0) as spared
    from hourly_balances
)
select *,
    case
        when not_compared is not null then not_compared
        when abs(rest) <= leeway then 'a job started or ended in the second of the rollup'
        when rest > 0 and precedes_jobs then 'the hour''s jobs have been purged'
        when spared > 0 and sum(spared_in_all - spared) over up_to_this_hour >= 0
            then 'a job was suspended, and the times of that have been purged'
    end as excuse
from gaps window up_to_this_hour as (partition by cluster, account, tres order by hour)
qualify gap <> 0
