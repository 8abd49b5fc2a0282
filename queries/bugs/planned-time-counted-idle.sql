/*
symptom = "sreport counts the planned time of jobs in IGNORE_JOBS reservations as idle."
spoils = "reports"
charge = "None."
workaround = "Add Planned to Idle, and use their sum."
first_affected = "22.05.0"
maybe_earlier = true
fixed = ["23.02.0"]
fixed_by = ["24970423f7"]
exposed = "Every cluster with such reservations."
*/
