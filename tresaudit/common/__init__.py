"""Small helpers that know nothing of accounting."""
