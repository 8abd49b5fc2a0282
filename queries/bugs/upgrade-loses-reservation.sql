/*
symptom = "A job that runs across an upgrade from before 24.11 can lose its reservation in the database."
spoils = "charge"
charge = "The job's own is right. sreport can count its time twice, with the reservation's."
workaround = "Upgrade straight to a fixed release, or when no job runs in a reservation."
first_affected = "24.11.0"
fixed = ["24.11.6"]
fixed_by = ["de71580a73"]
caveat = "The effect on sreport is deduced."
exposed = "Every cluster with reservations, as it is upgraded to such a release."
*/
