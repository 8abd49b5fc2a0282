/*
row = "A flagged run that shows no sign of whole nodes, which come with GRES that nobody asked for."
*/
-- Whole cores double the CPUs at most.
select run from flagged_runs r join tres_sets req on req.set_id = req_set
where req.nodes = node_count and r.cpus <= 2 * req.cpus and run not in (from jobs_with_option(['exclusive']))
