/*
row = "A row of `charged_runs` with one of `rate_periods` in which it ran. A run of no length is where it started."
kind = "view"
*/
from charged_runs join rate_periods on first_s < until_s and greatest(last_s, first_s + 0.5) > since_s
