/*
summary = "For each TRES, the hours that were requested and those that were allocated. Memory is in MiB-hours."
*/
with entries as (
    select seconds, req_tres, alloc_tres, unnest(list_distinct(map_keys(req_tres) || map_keys(alloc_tres))) as tres
    from usage where req_tres is not null and alloc_tres is not null
), counts as (
    select tres, seconds, coalesce(req_tres[tres], 0) as requested, coalesce(alloc_tres[tres], 0) as allocated from entries
    where not is_usage(tres)
)
select tres, count(*) as runs, count(*) filter (allocated > requested) as given_more, count(*) filter (allocated < requested) as given_less,
    sum(requested * seconds) / 3600 as requested_hours, sum(allocated * seconds) / 3600 as allocated_hours
from counts group by tres order by tres
