"""Reads slurmdbd's MySQL tables. The SQL is in queries/slurmdbd/."""
