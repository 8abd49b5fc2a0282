/*
symptom = "A step's CPU seconds overflow at 32 bits, which is 136 CPU-years."
spoils = "usage"
charge = "None, unless the site charges for what jobs use."
workaround = "Read CPU time from TRESUsageInTot."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["21.08.0"]
fixed_by = ["b80a0957f7"]
exposed = "Every cluster with steps that large."
cause = "A step's CPU seconds have overflowed"
explains = ["usage-overflowed"]
*/
-- User time and system time each had 32 bits.
select finding_id from open_findings join step_rows using (run, step)
where tres = 'cpu' and cpu_time_s between 2 ** 32 - 2 and 2 ** 33
