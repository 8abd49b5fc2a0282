"""Loads the catalogue of checks, runs it and builds the findings."""
