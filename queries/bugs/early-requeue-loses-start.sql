/*
symptom = "A run that is requeued before its start reaches the database has no Start, and loses its name."
spoils = "charge"
charge = "Too low: the run has an Elapsed of 0."
workaround = "Take the run's times from the controller's log."
first_affected = "21.08.0"
maybe_earlier = true
fixed = ["21.08.2"]
fixed_by = ["e9239915d3"]
exposed = "Every cluster that requeues jobs."
*/
