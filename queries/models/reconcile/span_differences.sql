/*
row = "An account's TRES in a day that is not the sum of its hours, or in a month not of its days."
kind = "view"
*/
-- For whole days and months, sreport reads tables of their own.
with sums as (
    select s.cluster, s.grain, s.since, account, tres,
        coalesce(sum(seconds) filter (r.grain = s.part_grain), 0) as of_parts,
        coalesce(sum(seconds) filter (r.grain = s.grain), 0) as of_whole
    from rollup_spans s join rollups r on r.cluster = s.cluster and r.since >= s.since and r.since < s.until
    where is_rolled_up_by_time(tres)
    group by all
)
select 'rollups' as comparison, cluster, account, tres || ' in the ' || grain || ' table' as field,
    to_timestamp(since) as since, of_parts::varchar as listed, of_whole::varchar as tables,
    of_whole - of_parts as seconds
from sums where of_whole <> of_parts
