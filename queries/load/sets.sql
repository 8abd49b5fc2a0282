-- tres_texts, tres_entries and host_ranges hold each distinct string, parsed.
create table tres_sets as
with totals as (
    select set_id, name, coalesce(max(count) filter (type is null), sum(count))::bigint as total
    from tres_entries where is_device(name) group by set_id, name
), devices as (
    select set_id, max(total) filter (name = 'gres/gpu') as gpus, max(total) filter (name = 'gres/mps') as mps,
        max(total) filter (name = 'gres/shard') as shards
    from totals group by set_id
), plain as (
    select set_id, max(count) filter (tres = 'cpu') as cpus, max(count) filter (tres = 'mem') as mem_mib,
        max(count) filter (tres = 'node') as nodes, max(count) filter (tres = 'billing') as billing,
        bool_or(rounding > 0) as is_rounded
    from tres_entries group by set_id
), types as (
    select set_id, array_to_string(list_sort(list(type)), ',') as gpu_type
    from tres_entries where name = 'gres/gpu' and type is not null and count > 0 group by set_id
)
select set_id, text, cpus, mem_mib, nodes, billing, gpu_type, coalesce(is_rounded, false) as is_rounded,
    if(text = '', null, coalesce(gpus, 0)) as gpus, if(text = '', null, coalesce(mps, 0)) as mps,
    if(text = '', null, coalesce(shards, 0)) as shards
from tres_texts left join plain using (set_id) left join devices using (set_id) left join types using (set_id);

-- The count of each TRES in each string. A GRES with only typed entries has their sum as its untyped count.
create table typed_sums as
select set_id, name as tres, name, null::varchar as type, sum(count)::bigint as count, sum(rounding)::bigint as rounding
from tres_entries where starts_with(name, 'gres/') group by set_id, name having count(type) = count(*);

create view tres_counts as select set_id, tres, name, type, count, rounding from tres_entries union all from typed_sums;

create table compared_names as
select tres, tres_name(tres) as name, tres_type(tres) as type, (row_number() over ())::int as tres_id
from (select distinct tres from tres_counts) qualify not is_usage(name);

create table compared_counts as select set_id, tres_id, count, rounding from tres_counts join compared_names using (tres);

-- Where two strings disagree by more than their rounding. A count is null where the string lacks the entry.
create macro set_differences(pairs) as table
with lefts as (select left_set, right_set, tres_id, count, rounding from query_table(pairs) join compared_counts on set_id = left_set),
rights as (select left_set, right_set, tres_id, count, rounding from query_table(pairs) join compared_counts on set_id = right_set)
select left_set, right_set, tres, name, type, l.count as left_count, r.count as right_count
from lefts l full join rights r using (left_set, right_set, tres_id) join compared_names using (tres_id)
where abs(coalesce(l.count, 0) - coalesce(r.count, 0)) > coalesce(l.rounding, 0) + coalesce(r.rounding, 0);

create table node_sets as select node_set, sum(high - low + 1)::bigint as hosts from host_ranges group by node_set;

create macro hosts_of(ranges) as table
select node_set,
    if(digits = 0, prefix, prefix || lpad(number::varchar, greatest(digits, length(number::varchar))::int, '0') || suffix) as node
from (select *, unnest(range(low, high + 1)) as number from query_table(ranges));

create view node_hosts as from hosts_of('host_ranges');
