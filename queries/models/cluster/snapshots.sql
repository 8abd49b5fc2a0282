/*
row = """
A period in which one description of a cluster holds. `caveat` ends a finding's message, and `severity` is the \
highest that the description can bear."""
kind = "view"
*/
select *, if(doubt is null, 'error', 'warning') as severity, coalesce('; ' || doubt, '') as caveat from snapshot_rows
