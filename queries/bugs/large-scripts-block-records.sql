/*
symptom = "Large job scripts make a message that slurmdbd cannot take, and the records that wait behind it are lost."
spoils = "charge"
charge = "Too low: whole periods of jobs can be missing."
workaround = "Leave job_script out of AccountingStoreFlags."
first_affected = "21.08.0"
fixed = ["21.08.3"]
fixed_by = ["8c0d6726b6"]
exposed = "Clusters that store job scripts."
settings = { AccountingStoreFlags = "job_script" }
*/
