-- A store of format 1 has findings without evidence. Until their jobs are audited again, what they doubt is unknown.
select distinct run_id, cluster, job_id, submit_time, tres, 'unknown' as basis,
    'An earlier release of tresaudit flagged this count; audit the job again.' as reason
from findings_to_weigh
where cause_id is null and resolved_at is null and severity <> 'info' and hours_at_stake > 0 and tres is not null
    and run_id not in (select run_id from findings_to_weigh where doubts is not null and run_id is not null)
