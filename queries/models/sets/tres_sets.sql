/*
row = "A distinct TRES string, with its usual counts."
*/
with devices as (
    select set_id,
        max(total) filter (name = 'gres/gpu') as gpus,
        max(total) filter (name = 'gres/mps') as mps,
        max(total) filter (name = 'gres/shard') as shards
    from (select set_id, name, coalesce(untyped, typed::bigint) as total from gres_sums where is_device(name))
    group by set_id
), plain_counts as (
    select set_id,
        max(count) filter (tres = 'cpu') as cpus,
        max(count) filter (tres = 'mem') as mem_mib,
        max(count) filter (tres = 'node') as nodes,
        max(count) filter (tres = 'billing') as billing,
        bool_or(rounding > 0) as is_rounded
    from tres_entries group by set_id
), gpu_types as (
    select set_id, array_to_string(list_sort(list(tres_type(spelling))), ',') as gpu_type
    from tres_entries where name = 'gres/gpu' and type is not null and count > 0 group by set_id
)
select set_id, text, cpus, mem_mib, nodes, billing, gpu_type, coalesce(is_rounded, false) as is_rounded,
    if(text = '', null, coalesce(gpus, 0)) as gpus,
    if(text = '', null, coalesce(mps, 0)) as mps,
    if(text = '', null, coalesce(shards, 0)) as shards
from tres_texts
left join plain_counts using (set_id) left join devices using (set_id) left join gpu_types using (set_id)
