/*
row = """
A run whose count is doubted by a stored finding that this audit could not check again, and of which it has found \
nothing new. Weighing it without that evidence would undo its corrections."""
*/
select run_id, any_value(submit_time) as submit_time from all_findings anti join rediagnosed_runs using (run_id)
where run_id is not null
group by run_id
having bool_or(resolved_at is null and not is_found and doubts = 'count' and witness_count is null)
    and not bool_or(is_found and is_news or resolved_at is not null and was <> 'resolved')
