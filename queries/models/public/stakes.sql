/*
row = """
The hours that open errors and warnings put in doubt, once for each run and TRES: `run_id`, `cluster`, `job_id`, \
`user`, `account`, `partition`, `tres`, `occurred_at` and `hours`."""
kind = "view"
*/
select run_id, cluster, job_id, "user", account, "partition", tres, occurred_at, hours from stakes_of('findings')
