"""Reads `sacct --json`, one job at a time."""
