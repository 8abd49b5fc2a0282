/*
row = """
A run that used time within the period of `-S` and `-E`: the columns of `jobs`, with `from_time`, `until_time` and \
`seconds` clipped to the period."""
kind = "view"
*/
select * exclude (first_s, last_s, ran_s, is_in_period) from spans_of('jobs') where seconds > 0
