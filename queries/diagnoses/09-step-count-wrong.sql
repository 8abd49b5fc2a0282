/*
cause = "A step is recorded with the wrong count"
remedy = """
The job's own count is borne out by its other records, so its charge stands. Do not take figures from this step."""
explains = [
    "batch-differs-from-job", "batch-share-does-not-fit", "batch-share-impossible", "batch-share-uneven",
    "extern-differs-from-job", "step-exceeds-job", "typed-exceeds-untyped",
]
*/
select finding_id, format('A step is recorded with the wrong count of {}', name) as cause
from open_findings join count_verdicts using (run, tres)
where step is not null and doubts = 'count' and basis = 'recorded'
