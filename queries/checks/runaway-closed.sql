/*
summary = "A runaway job was closed with no usage."
severity = "warning"
doubts = "times"
needs = ["State", "End"]
why = "`sacctmgr show runawayjobs` ends a job at the moment when it started, so whatever it used is not charged."
exceptions = """
Jobs that really lasted under a second, whose steps ended too. Unless the store saw it running or it lies between two \
resizes, it takes steps to tell a runaway that had started from those. sacct hides that a step is open, so without \
--db the step must be later than the job's end."""
remedy = "Take the job's real end from the controller's log or the job completion log, and bill it by hand."
*/
select run_id, 'the time that it ran' as expected, '0 s' as actual,
    if(was_seen_running, 'an earlier reading, in which it ran', null) as witness,
    coalesce(witness, if(had_started, 'its steps or its next record', 'a COMPLETED job has run')) as expected_from,
    if(not had_started, 'the job is COMPLETED at the moment when it became eligible, and never started',
        'the job ends at the moment when it started, though it ran on') as message
from closed_runaways
