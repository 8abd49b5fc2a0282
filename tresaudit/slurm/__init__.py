"""Slurm's notations, as pure functions."""
