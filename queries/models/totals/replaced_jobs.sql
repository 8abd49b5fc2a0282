/*
row = "The row of `jobs` of a run that has corrections."
*/
from jobs semi join run_corrections using (run_id)
