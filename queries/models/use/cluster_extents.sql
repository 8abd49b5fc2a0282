/*
row = """
A cluster of `jobs`, with the first Start, the first End and the latest time of its runs that started, selected or \
not."""
*/
select cluster, min(start_time) as first_start, min(end_time) filter (start_time is not null) as first_end,
    max(greatest(observed_at, end_time)) filter (start_time is not null) as latest
from cluster_runs group by cluster having bool_or(is_selected)
