/*
cause = "Only the types of a GRES were tracked, and not its total"
remedy = """
Track the untyped name beside the types in AccountingStorageTRES. Until then Slurm books a request without a type \
to one of the types, so do not trust these jobs' types."""
explains = [
    "batch-differs-from-job", "gres-missing-from-allocation", "gres-type-not-on-nodes", "tracked-entry-missing",
]
*/
select other.finding_id, format('Only the types of {} were tracked, and not its total', name) as cause
from open_findings untyped join open_findings other using (run, name)
where untyped.check_id = 'tracked-entry-missing' and untyped.rule = 'untyped'
