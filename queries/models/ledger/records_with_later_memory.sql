/*
row = "A record that a resize closed, which has the memory of a later record though a step of it holds more."
*/
select run, node_count from flagged_runs first join flagged_counts using (run)
semi join flagged_runs later on later.job_id = first.job_id and later.cluster is not distinct from first.cluster
    and later.submit_time >= first.end_time and later.run <> first.run and later.mem_mib = first.mem_mib
where state = 'RESIZING' and tres = 'mem' and greatest(extern, batch, steps) > job
