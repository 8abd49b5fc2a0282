/*
row = "A cluster of `jobs`, with the first Start, the first End and the latest time of those that started."
*/
select cluster, min(start_time) as first_start, min(end_time) filter (start_time is not null) as first_end,
    max(greatest(observed_at, end_time)) filter (start_time is not null) as latest
from jobs group by cluster
