-- Views over jobs, steps and findings, wherever those come from.
create or replace view tres as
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
from entries;

-- Several checks can see one fault, and a typed entry lies within the untyped one: each run and TRES counts once.
create or replace macro stakes_of(findings_table) as table
with each_entry as (
    select coalesce(run_id, finding_id) as holder, run_id, cluster, job_id, "user", account, "partition", tres,
        min(occurred_at) as occurred_at, max(hours_at_stake) as hours
    from query_table(findings_table)
    where status in ('new', 'known') and severity <> 'info' and hours_at_stake is not null and tres is not null
    group by all
)
select run_id, cluster, job_id, "user", account, "partition", tres_name(tres) as tres, min(occurred_at) as occurred_at,
    greatest(sum(hours) filter (tres_type(tres) is null), sum(hours) filter (tres_type(tres) is not null)) as hours
from each_entry
group by holder, run_id, cluster, job_id, "user", account, "partition", tres_name(tres);

create or replace view stakes as from stakes_of('findings');
