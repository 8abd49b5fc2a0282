/*
summary = "For each TRES, the hours that were requested and those that were allocated. Memory is in MiB-hours."
*/
with entries as (
    select seconds, req_tres, alloc_tres, map_keys(req_tres) || map_keys(alloc_tres) as listed
    from usage where req_tres is not null and alloc_tres is not null
), with_totals as (
    -- A site may track a GRES only by its types.
    select * exclude (listed), unnest(list_distinct(listed || [tres_name(name) for name in listed])) as tres from entries
), counts as (
    select tres, seconds, coalesce(total_of(req_tres, tres), 0) as requested,
        coalesce(total_of(alloc_tres, tres), 0) as allocated
    from with_totals where not is_usage(tres)
)
select tres, count(*) as runs, count(*) filter (allocated > requested) as given_more,
    count(*) filter (allocated < requested) as given_less,
    sum(requested * seconds) / 3600 as requested_hours, sum(allocated * seconds) / 3600 as allocated_hours
from counts group by tres order by tres
