/*
summary = "The store has a job as unfinished, and slurmdbd no longer has its record."
severity = "error"
rechecked = """
finding.run_id in (select run_id from job_rows where has_finished(state, end_time) or is_live(source) and listing >= 0)"""
starts_from = "gone_runs"
why = """
It ended and was purged between two audits, so what it used since the first is not known. Up to 22.05 Slurm purges by \
Submit, which can take a long job within an hour of its end."""
exceptions = "Only a live audit without -S and without a filter asks for every unfinished job."
remedy = """
Load the job's archive, or audit a file that has its end. A row written from the controller's log will do, with the \
stored Cluster, JobIDRaw and Submit, and with State, Start, End and AllocTRES. Its period cannot be closed until then, \
unless the finding is waived. Keep PurgeJobAfter well above the longest wait and run."""
*/
select run_id, 'a record' as expected, 'the store' as expected_from, 'none' as actual, observed_at as occurred_at,
    format('the job was {} at {} UTC, and its record is gone', state, strftime(observed_at, '%Y-%m-%d %H:%M')) as message
from runs semi join gone_runs using (run_id)
