"""What users get of an audit or a store: the public tables, queries on them, and published files."""
