select count(*) as jobs, coalesce(list(distinct cluster order by cluster) filter (cluster is not null), []) as clusters,
    min(coalesce(start_time, submit_time, end_time)) as first,
    max(greatest(submit_time, start_time, end_time, if(end_time is null, observed_at, null))) + to_seconds(1) as last
from jobs
