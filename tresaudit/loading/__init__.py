"""Brings records into a workspace: read, join steps to jobs, merge with the store, select."""
