/*
row = """
A cluster of `jobs`, with the first Start, the first End and the latest time of its runs that started, selected or \
not."""
*/
-- Records can be read long after the period that they cover, so the time of reading counts only for an open run.
with runs as (
    select *, coalesce(epoch(end_time), least(
        epoch(observed_at), if(source = 'file', epoch(start_time) + elapsed_s + suspended_s, null))) as seen_until_s
    from cluster_runs
)
select cluster, min(start_time) as first_start, min(end_time) filter (start_time is not null) as first_end,
    to_timestamp(max(seen_until_s) filter (start_time is not null)) as latest
from runs group by cluster having bool_or(is_selected)
