/*
symptom = "sreport's Planned time is wrong for jobs that were still pending at the rollup."
spoils = "reports"
charge = "None."
workaround = "Add Planned to Idle, and use their sum."
first_affected = "21.08.0"
maybe_earlier = true
fixed = ["21.08.7"]
fixed_by = ["3df4f38585"]
exposed = "Every cluster."
*/
