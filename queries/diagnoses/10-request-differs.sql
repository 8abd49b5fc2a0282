/*
cause = "A job's request differs from what it held"
remedy = """
The job's own count is borne out by its steps, so its charge stands. See whether a filter, `scontrol update` or a \
change of AccountingStorageTRES altered the request."""
explains = ["gres-above-request", "gres-below-request", "gres-differs-from-command"]
*/
select finding_id, format('A job''s request for {} differs from what it held', name) as cause
from open_findings join count_verdicts using (run, tres)
where doubts = 'count' and basis = 'recorded'
