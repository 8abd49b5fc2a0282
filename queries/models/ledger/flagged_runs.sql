/*
row = "A run that has an open finding, or another run of the same job."
*/
select runs.*, hosts, coalesce(hosts, nodes) as node_count
from runs left join node_sets using (node_set)
where job_id in (select job_id from job_rows where run in (select run from open_findings))
