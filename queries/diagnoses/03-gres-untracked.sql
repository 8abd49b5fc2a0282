/*
cause = "A GRES is not tracked by AccountingStorageTRES"
remedy = """
Add the GRES and each of its types to AccountingStorageTRES in slurm.conf, unless they are there by now, and \
restart slurmctld. Slurm does not correct past records; the ledger has the count that the job asked for."""
explains = ["controller-differs", "gres-missing-from-record", "step-exceeds-job"]
*/
select other.finding_id, missing.cause
from open_findings missing join open_findings other using (run, name)
where missing.check_id = 'gres-missing-from-record' and missing.is_alarm
union
select finding_id, cause from open_findings where check_id = 'controller-differs' and cause = not_tracked(name)
