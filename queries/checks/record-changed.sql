/*
summary = "A finished record now has other TRES or times than it had."
severity = "error"
rechecked = "false"
why = "Whatever was billed from the earlier value no longer agrees with Slurm. The finding keeps both."
exceptions = """
Energy. Values that were blank, rounded by --units, cut by -T, in the hour of a clock change, or repaired by sacct."""
remedy = """
Look for the edit in `sacctmgr show transactions`. Once it is explained, waive the finding. The store has the later \
value, and a file counts as read at the latest time in it: for a fresh export of old jobs, give `--as-of now`."""
*/
select run_id, step, field as rule, tres, old_value as expected, new_value as actual,
    concat('the record as read', ' at ' || strftime(old_observed_at, '%Y-%m-%d %H:%M UTC')) as expected_from,
    format('The {} of finished records changed', field) as cause,
    format('{} of {} was {} and is now {}', concat_ws(' in ', tres, field), record_name(step), old_value,
        new_value) as message
from changes join job_rows using (run)
