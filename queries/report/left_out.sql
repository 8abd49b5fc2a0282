-- How many faults are not listed, by all that the page filters on. Small groups past $most_groups lose their owner.
with groups as (
    select if(place <= $most_causes, place, null) as place, status, checks, "user", account, count(*) as faults
    from report_faults left join (select cause, place from report_causes) using (cause)
    where fault_id not in (select fault_id from report_queue where in_line <= $most)
    group by all
), sized as (
    select *, row_number() over (order by faults desc, "user", account, place, status) <= $most_groups as has_owner
    from groups
)
select place::varchar as cause, status, replace(checks, '/', ' ') as check_ids,
    if(has_owner, "user", null) as owner, if(has_owner, account, null) as owning_account, has_owner,
    sum(faults)::bigint as faults
from sized group by all order by all
