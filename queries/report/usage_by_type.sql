with allocations as (
    select any_value(alloc_tres) as counts, sum(seconds) / 3600 as hours
    from usage where gpus > 0 or mps > 0 or shards > 0 group by alloc_tres_text
), entries as (
    select hours,
        unnest(by_type(counts, 'gres/gpu') || by_type(counts, 'gres/mps') || by_type(counts, 'gres/shard'), recursive := true)
    from allocations
)
select type as name, sum(count * hours) filter (entries.name = 'gres/gpu') as gpus,
    sum(count * hours) filter (entries.name = 'gres/mps') as mps, sum(count * hours) filter (entries.name = 'gres/shard') as shards
from entries group by type order by gpus desc, mps desc, type
