/*
row = "The row of `corrected_jobs` of a run that has corrections."
*/
with merged as (
    select *, if(corrected_counts is null, alloc_tres, with_counts(alloc_tres, corrected_counts)) as held
    from replaced_jobs join run_corrections using (run_id)
)
select * exclude (held, corrected_counts, corrected_times) replace (
    held as alloc_tres,
    if(corrected_counts is null, alloc_tres_text, tres_text(held)) as alloc_tres_text,
    coalesce(corrected_counts['cpu'], held['cpu'], cpus) as cpus,
    held['mem'] as mem_mib,
    held['billing'] as billing,
    coalesce(corrected_counts['node'], nodes) as nodes,
    total_of(held, 'gres/gpu') as gpus,
    total_of(held, 'gres/mps') as mps,
    total_of(held, 'gres/shard') as shards,
    nullif(array_to_string(list_transform(by_type(held, 'gres/gpu'), lambda part: part.type), ','), '') as gpu_type,
    if(corrected_times is null, start_time, corrected_times.start_time) as start_time,
    if(corrected_times is null, end_time, corrected_times.end_time) as end_time,
    if(corrected_times is null, elapsed_s, corrected_times.elapsed_s) as elapsed_s
)
from merged
