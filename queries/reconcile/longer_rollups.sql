-- For whole days and months sreport reads tables of their own. A day must be the sum of its hours, and a month of its days.
create table spans as
with starts as (
    select distinct cluster, grain, since from rollups where grain <> 'hour'
), ends as (
    -- A period's end is known only from the next one's start, since slurmdbd's time zone is not.
    select *, coalesce(lead(since) over (partition by cluster, grain order by since), if(grain = 'day', days_until, months_until)) as until
    from starts join rollup_bounds using (cluster)
)
select cluster, grain, since, until, if(grain = 'day', 'hour', 'day') as part_grain
from ends
where since >= greatest(first, if(grain = 'day', first_hour, first_day))
    and until <= least(last, coalesce(if(grain = 'day', days_until, months_until), 0), coalesce(hours_until, 0));

insert into differences by name
select 'rollups' as comparison, s.cluster, account, tres || ' in the ' || s.grain || ' table' as field, to_timestamp(s.since) as since,
    sum(if(r.grain = s.grain, 0, r.seconds))::varchar as listed, sum(if(r.grain = s.grain, r.seconds, 0))::varchar as tables,
    sum(if(r.grain = s.grain, 1, -1) * r.seconds::hugeint) as seconds
from spans s join rollups r on r.cluster = s.cluster and r.since >= s.since and r.since < s.until
where r.grain in (s.grain, s.part_grain) and tres <> 'energy'
group by s.cluster, account, tres, s.grain, s.since having listed <> tables;
