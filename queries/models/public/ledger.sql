/*
row = """
One TRES of one run within the period: `run_id`, `cluster`, `job_id`, `user`, `account`, `partition`, `qos`, \
`state` and `tres`; what Slurm has, as `recorded_count` and `recorded_s`; what the run held, as `corrected_count` \
and `corrected_s`, which are null where nothing supports an estimate; and the `basis` and `reason`."""
kind = "view"
*/
with unchanged as (
    select run_id, cluster, job_id, "user", account, "partition", qos, state, coalesce(seconds, 0) as recorded_s,
        unnest(map_keys(alloc_tres)) as tres, unnest(map_values(alloc_tres)) as recorded_count
    from spans_of('jobs') anti join run_corrections using (run_id)
    where is_in_period
)
select run_id, cluster, job_id, "user", account, "partition", qos, state, tres, recorded_count, recorded_s,
    recorded_count as corrected_count, recorded_s as corrected_s, 'recorded' as basis, null::varchar as reason
from unchanged
union all by name
from changed_entries
