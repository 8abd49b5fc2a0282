/*
row = "A release that may have written a flagged run."
*/
from releases_of('flagged_runs')
