"""Checks whether a Slurm cluster's accounting records can be trusted."""
