/*
symptom = "A no_consume GRES is missing from a job's allocation."
spoils = "charge"
charge = "None, unless the site charges for such a GRES."
workaround = "Read it from the job's command line."
first_affected = "21.08.0"
fixed = ["21.08.3"]
fixed_by = ["8a3facf3f9"]
exposed = "Clusters with a no_consume GRES."
hardware = "no-consume"
*/
