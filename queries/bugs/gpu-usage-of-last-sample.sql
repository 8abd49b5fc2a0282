/*
symptom = """
gres/gpuutil and gres/gpumem in TRESUsageInTot and TRESUsageInAve are the last sample, and so can be below \
TRESUsageInMax."""
spoils = "usage"
charge = "None, unless the site charges for what jobs use."
workaround = "Read TRESUsageInMax."
first_affected = "23.02.0"
fixed = ["23.02.3"]
fixed_by = ["9292467034"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters that gather the use of GPUs."
hardware = "gpus"
settings = { AccountingStorageTRES = "gres/gpu(util|mem)" }
cause = "A step's total GPU use is its last sample"
explains = ["usage-total-below-maximum"]
*/
select finding_id from open_findings where tres = 'gres/gpuutil'
