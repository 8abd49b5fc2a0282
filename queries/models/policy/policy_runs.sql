/*
row = "A selected run that has finished on a cluster whose partitions are described."
*/
select run, snapshot
from described_runs join snapshots using (snapshot) join job_rows j using (run)
where has_partitions and selected and has_finished(state, end_time) and j."partition" is not null
