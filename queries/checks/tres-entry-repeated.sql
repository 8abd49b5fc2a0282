/*
summary = "A TRES string has the same entry twice."
severity = "error"
needs = ["AllocTRES"]
starts_from = "repeated_entries"
why = "Tools differ in whether they take the first, the last or the sum. tresaudit takes the first."
remedy = "Look for two rows of that name in `sacctmgr show tres`, or for an edit of the job's record."
*/
select run_id, step, field as rule, tres, 'once' as expected, 'a TRES has one count' as expected_from,
    times || ' times' as actual,
    format('{} of {} has {} {} times', field, record_name(step), tres, times) as message
from tres_fields join repeated_entries using (set_id)
