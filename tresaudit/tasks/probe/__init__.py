"""The acceptance test of a cluster: tiny jobs with known counts, held against what Slurm shows and records."""
