/*
row = "What a cluster's runs held of CPUs or of one device on one day, corrected."
kind = "view"
*/
with run_days as (
    select cluster, cpus, gpus, mps, shards, unknown_tres, is_time_unknown, first_s, last_s, ran_s,
        if(gpus + mps + shards > 0,
            [entry for entry in map_entries(alloc_tres) if contains(entry.key, ':') and is_device(tres_name(entry.key))],
            []) as typed,
        unnest(generate_series(from_time::date, until_time::date, interval 1 day))::date as day
    from spans_of('corrected_jobs') where first_s < last_s or first_s = last_s and seconds > 0
), held_days as (
    select r.*, least(last_s, epoch(d.until_time)) - greatest(first_s, epoch(d.from_time)) as overlap_s,
        if(first_s = last_s, 1, overlap_s / (last_s - first_s)) as share
    from run_days r join occupancy_days d on d.cluster is not distinct from r.cluster and d.day = r.day
    where overlap_s > 0 or first_s = last_s and overlap_s = 0
), alike as (
    select cluster, day, cpus, gpus, mps, shards, typed, unknown_tres, is_time_unknown,
        -- An adjustment can give a run more time than its record spans.
        sum(share * greatest(last_s - first_s, ran_s)) / 3600 as held_hours,
        sum(share * coalesce(ran_s, last_s - first_s)) / 3600 as running_hours
    from held_days group by all
), entries as (
    select *, unnest(
        [{key: 'cpu', value: cpus}, {key: 'gres/gpu', value: gpus}, {key: 'gres/mps', value: mps},
            {key: 'gres/shard', value: shards}] || typed,
        recursive := true)
    from alike
), entry_hours as (
    select cluster, day, lower(key) as tres, value,
        -- A suspended job gives up its CPUs, and keeps its devices.
        value * if(key = 'cpu', running_hours, held_hours) as hours,
        is_time_unknown or is_among(key, unknown_tres) as is_uncertain
    from entries where value is distinct from 0
)
select cluster, day, tres, if(bool_or(value is null), null, sum(hours)) as allocated_hours,
    coalesce(sum(hours) filter (is_uncertain), 0) as uncertain_hours, bool_or(value > 0) as is_held
from entry_hours group by cluster, day, tres
