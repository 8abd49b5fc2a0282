/*
row = """
One TRES entry of a job or step: `run_id`, `cluster`, `job_id`, `step` (null for the job), `user`, `account`, \
`partition`, `side` (`req` or `alloc`), `name` (`gres/mps`), `type` (`a100` or null), `count`, and `net_count`, \
which is the count less the typed entries within it and so is safe to sum."""
kind = "view"
*/
with sides as (
    select run_id, cluster, job_id, null::varchar as step, "user", account, "partition", 'req' as side, req_tres as counts
    from jobs
    union all
    select run_id, cluster, job_id, null, "user", account, "partition", 'alloc', alloc_tres from jobs
    union all
    select run_id, cluster, job_id, step, "user", account, "partition", 'alloc', alloc_tres from steps
), entries as (
    select * exclude (counts), unnest(map_keys(counts)) as key, unnest(map_values(counts)) as count,
        list_filter(map_entries(counts), lambda entry: contains(entry.key, ':')) as typed
    from sides
)
select * exclude (key, count, typed), tres_name(key) as name, tres_type(key) as type, count,
    count - case when starts_with(key, 'gres/') and len(typed) > 0
        then list_sum(list_transform(typed, lambda entry: if(starts_with(entry.key, key || ':'), entry.value, 0)))::bigint
        else 0 end as net_count
from entries
