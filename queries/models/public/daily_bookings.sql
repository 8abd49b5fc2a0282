/*
row = "`bookings` split at the local midnights, with `day`."
kind = "view"
*/
from days_of('bookings')
