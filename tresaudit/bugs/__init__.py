"""Slurm's known accounting bugs: which releases have each, and which clusters can meet it."""
