/*
cause = "select/linear has not booked the GRES that a job asked for"
remedy = """
Use select/cons_tres, with OverSubscribe=EXCLUSIVE for whole nodes. The ledger has the count that the job asked for. \
Slurm may have given it no device, so see whether it could use any before you bill that."""
explains = [
    "controller-differs", "gres-below-request", "gres-differs-from-command", "gres-missing-from-allocation",
    "tres-per-differs",
]
*/
select finding_id from open_findings
where starts_with(name, 'gres/') and run in (select run from run_settings where is_linear)
