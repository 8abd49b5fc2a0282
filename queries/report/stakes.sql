-- The stakes of a job's several findings can overlap, and go through stakes_of.
create or replace view report_overlapping_stakes with (defer_binding) as
select *, if(is_of_run, holder, null) as run_id, severity_of(rank) as severity, null as "partition"
from report_covered semi join report_holders_of_several using (holder) where hours_at_stake > 0;

-- A lone finding counts as it would there: if it is open, and no info.
create or replace view report_lone_stakes with (defer_binding) as
select cause, tres, hours from report_alike_faults where is_lone and is_open and rank < 3 and tres is not null;

create or replace view report_stakes with (defer_binding) as
select tres, hours from stakes_of('report_overlapping_stakes')
union all
select tres, hours from report_lone_stakes;
