/*
symptom = "Requeuing a job that is completing raises Restarts on the earlier record, and can erase its Start."
spoils = "charge"
charge = "Too low: a run without a Start has no Elapsed."
workaround = "Take the run's start from its batch or extern step."
first_affected = "26.05.0"
maybe_earlier = true
fixed = ["26.05.4"]
fixed_by = ["96dcc922d6"]
caveat = "The fix is on the 26.05 branch after 26.05.3; 26.05.4 had not been tagged."
exposed = "Every cluster that requeues jobs."
*/
