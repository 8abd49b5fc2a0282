/*
row = """
The placeholder of steps whose job PurgeJobAfter has probably removed. A purge takes the oldest finished jobs, so \
none that remains is older and also ended sooner, unless it comes from an archive or the store."""
*/
with finished as (
    select run, cluster, is_placeholder, source, end_time,
        coalesce(db_index::hugeint, job_id_raw, numeric_job_id(job_id)) as age_order
    from job_rows where end_time is not null and exists (from job_rows where is_placeholder)
), compared as (
    select *, min(end_time) filter (not is_placeholder) over (partition by cluster order by age_order) as older_end
    from finished
)
select run from compared
where is_placeholder and coalesce(end_time < older_end, true) and case
    -- A read of one job says nothing about the others.
    when source = 'db' then (select min(run_id) <> max(run_id) from job_rows)
    -- A file that lost its first lines has the jobs that ran at the same time.
    else end_time < (select min(coalesce(submit_time, start_time)) from job_rows where not is_placeholder)
end
union
select run from job_rows j join purged_periods p on p.cluster = j.cluster and end_time between since and until
where is_placeholder
