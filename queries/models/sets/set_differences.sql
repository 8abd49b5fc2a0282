/*
row = """
A TRES in which `left_set` and `right_set` of a table of pairs differ by more than their rounding. A count is null \
where the string lacks the entry."""
kind = "macro"
parameters = ["pairs"]
*/
with lefts as (
    select left_set, right_set, tres_id, count, rounding
    from query_table(pairs) join compared_counts on set_id = left_set
), rights as (
    select left_set, right_set, tres_id, count, rounding
    from query_table(pairs) join compared_counts on set_id = right_set
)
select left_set, right_set, tres, name, type, l.count as left_count, r.count as right_count
from lefts l full join rights r using (left_set, right_set, tres_id) join compared_names using (tres_id)
where abs(coalesce(l.count, 0) - coalesce(r.count, 0)) > coalesce(l.rounding, 0) + coalesce(r.rounding, 0)
