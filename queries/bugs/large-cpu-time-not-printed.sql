/*
symptom = "sacct prints nothing for a very large UserCPU, SystemCPU or TotalCPU."
spoils = "usage"
charge = "None, unless the site charges for what jobs use."
workaround = "Read the step table, or use a later sacct."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["20.11.5"]
fixed_by = ["7f3f0eb0b0"]
exposed = "Every cluster."
*/
