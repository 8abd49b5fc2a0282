-- Of the findings that a report covers, in `covered`: the open ones by cause.
create or replace view open_findings as from covered where status in ('new', 'known');

create or replace table report_causes as
with by_cause as (
    select cause, min(rank) as rank,
        list(distinct check_id order by check_id) as checks, count(*) as findings, count(*) filter (status = 'new') as new,
        count(distinct coalesce(run_id, job_id)) as jobs, min(occurred_at) as first, max(occurred_at) as last
    from open_findings group by cause
)
select *, ['error', 'warning', 'info'][rank] as severity,
    row_number() over (order by rank, new = 0, jobs desc, findings desc, cause) as place
from by_cause;

-- stakes_of keeps accounts apart, so with the cause in that column it counts each run once for each cause.
create or replace view findings_by_cause as select * replace (cause as account) from open_findings;
