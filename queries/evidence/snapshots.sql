-- `caveat` ends a finding's message, and `severity` is the gravest that the description can bear.
create view snapshots as
select *, if(doubt is null, 'error', 'warning') as severity, coalesce('; ' || doubt, '') as caveat from snapshot_rows;

-- Each allocation with the snapshot in which it was made.
create table described_runs as
select run, snapshot, alloc_set, node_set, "partition", coalesce(coalesce(end_time, observed_at) > changes_after, false) as outlasts_snapshot
from (
    select *, coalesce(start_time, submit_time, end_time, $no_time) as judged_at from job_rows
    where $is_described and not is_placeholder and alloc_set in (select set_id from tres_sets where text <> '')
) j
asof join (select coalesce(cluster, '') as described, * exclude (cluster) from snapshot_rows) e
    on coalesce(j.cluster, '') = described and judged_at >= since;
