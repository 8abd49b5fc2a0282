/*
symptom = "srun steps have no user or system time, so TotalCPU is 0."
spoils = "usage"
charge = "None, unless the site charges for what jobs use."
workaround = "Read CPU time from TRESUsageInTot."
first_affected = "25.05.0"
fixed = ["25.05.7", "25.11.3"]
introduced_by = ["af2c0bd430"]
fixed_by = ["4890b1a173", "ed697250b5"]
exposed = "Every cluster."
cause = "An srun step has lost its CPU time"
explains = ["cpu-time-lost"]
*/
select finding_id from open_findings where is_numbered(step)
