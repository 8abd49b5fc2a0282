/*
summary = "A row holds a TRES that tres_table does not name, or that cannot be read."
severity = "error"
needs = ["tables"]
why = "sacct and sreport drop such an entry without a word, so whatever it counts is not charged."
exceptions = "TRES that are marked as deleted, which keep their names, and counts that Slurm marks as not set."
remedy = "Compare `sacctmgr show tres` with a backup of tres_table. Ids differ between databases, so look for a merge or a partial restore."
*/
select run_id, step, split_part(value, '=', 1) as rule, 'an id in tres_table and a count' as expected,
    'tres_table' as expected_from,
    coalesce(value, 'an unreadable entry') as actual,
    coalesce('TRES id ' || rule || ' is not in tres_table', 'A stored TRES entry cannot be read') as cause,
    format('{} holds {}, which sacct leaves out', record_name(step), actual) as message
from table_notes join job_rows using (run)
where note in ('unknown-tres', 'unreadable-tres')
