/*
row = "A run with a stored finding that this audit has traced to a bug, as when another run of its job arrives."
kind = "view"
*/
select now.run_id from all_findings now join stored_findings before using (finding_id)
where now.bug_id is not null and now.bug_id is distinct from before.bug_id and now.run_id is not null
