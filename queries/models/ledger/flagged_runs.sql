/*
row = "A run that has an open finding, or another run of the same job. Elapsed stands in for a missing column."
*/
select runs.* replace (
        coalesce(start_time, if(elapsed_s between 1 and epoch(end_time),
            end_time - to_seconds(elapsed_s + coalesce(suspended_s, 0)), null)) as start_time,
        coalesce(suspended_s, implied_suspension_s(start_time, end_time, elapsed_s)) as suspended_s
    ),
    hosts, coalesce(hosts, nodes) as node_count
from runs left join node_sets using (node_set)
where job_id in (select job_id from job_rows where run in (select run from open_findings))
