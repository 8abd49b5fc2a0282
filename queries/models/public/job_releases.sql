/*
row = """
A `release` of Slurm that may have written the run `run_id`. Unless `is_known`, it is the one seen last before the \
run or first after it, and there can be both. A run that lived across an upgrade has two."""
kind = "view"
*/
from releases_of('jobs')
