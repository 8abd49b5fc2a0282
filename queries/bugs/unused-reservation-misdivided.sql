/*
symptom = "sreport divides a reservation's unused time wrongly between its associations."
spoils = "reports"
charge = "Wrong for accounts with reservations, if the bill is made from sreport."
workaround = "Bill from the jobs' records."
first_affected = "22.05.0"
maybe_earlier = true
fixed = ["22.05.3"]
fixed_by = ["8558c3f66d"]
exposed = "Every cluster with reservations."
*/
