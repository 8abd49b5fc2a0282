-- Each run with the seconds that it ran within the period. Suspended time is spread evenly over the run, since records
-- do not say when it was; so periods that join add up exactly.
create or replace view usage as
with held as (
    select *, epoch(start_time) as first,
        case
            when end_time is not null then epoch(end_time)
            when state in ('RUNNING', 'SUSPENDED') then greatest(epoch(observed_at), first)
            else first + elapsed_s + coalesce(suspended_s, 0)
        end as last,
        if(end_time is null and start_time is not null, greatest(0, last - first - coalesce(suspended_s, 0)), elapsed_s) as ran_s,
        greatest(first, epoch(getvariable('period_start'))) as clipped_first,
        least(last, epoch(getvariable('period_end'))) as clipped_last
    from jobs
)
select * exclude (first, last, ran_s, clipped_first, clipped_last),
    to_timestamp(clipped_first) as from_time, to_timestamp(clipped_last) as until_time,
    if(first is null, ran_s, ran_s * greatest(0, clipped_last - clipped_first) / nullif(last - first, 0)) as seconds
from held where seconds > 0;

-- The same, split at the local midnights.
create or replace view daily_usage as
with days as (
    select *, unnest(generate_series(from_time::date, until_time::date, interval 1 day))::date as day
    from usage where start_time is not null
)
select * replace (
    seconds * (epoch(least(until_time, (day + 1)::timestamptz)) - epoch(greatest(from_time, day::timestamptz)))
        / (epoch(until_time) - epoch(from_time)) as seconds)
from days where day::timestamptz < until_time;

-- The GRES of one name in a map, by type; a null type is what no typed entry accounts for.
create or replace macro by_type(counts, name) as list_filter(
    list_transform(map_entries(counts), lambda entry: {
        type: tres_type(entry.key),
        count: if(entry.key = name, entry.value - list_sum(list_transform(
            map_entries(counts), lambda part: if(starts_with(part.key, name || ':'), part.value, 0))), entry.value),
        name: tres_name(entry.key)}),
    lambda entry: entry.name = name and entry.count <> 0);

-- All of a job's GPUs if the glob is empty, else those whose type matches it, whatever the case.
create or replace macro gpus_of_type(counts, gpus, wanted) as if(wanted = '', gpus, list_sum(list_transform(
    map_entries(counts), lambda entry: if(lower(entry.key) glob 'gres/gpu:' || lower(wanted), entry.value, 0))));

-- A TRES's own entry, or without one the sum of its typed entries.
create or replace macro total_of(counts, name) as coalesce(counts[name], list_sum(list_transform(
    map_entries(counts), lambda entry: if(starts_with(entry.key, name || ':'), entry.value, 0)))::bigint);
