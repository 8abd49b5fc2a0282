-- Sums the job rows as sacct's user would, adds what Slurm's hourly rollup does differently, and compares. Times are epoch seconds.
create macro overlap(since, until, first, last) as greatest(least(until, last) - greatest(since, first), 0);

-- slurmdbd's hours begin in its own time zone.
create table hours as
with grid as (
    select *, coalesce(some_hour, hours_until, 0) % 3600 as shift,
        unnest(range(first - ((first - shift) % 3600 + 3600) % 3600, least(last, $now + 1), 3600)) as hour
    from rollup_bounds left join (select cluster, min(hour) as some_hour from rolled_hours group by cluster) using (cluster)
)
select cluster, hour, rolled_at, case
        when rolled_at is null and hour + 3600 > coalesce(hours_until, 0) then 'the hour is not rolled up yet'
        when hour >= hours_until and rolled_at >= hour + 3600 then 'late records have made the hour due for another rollup'
        when rolled_at is null and hour < coalesce(first_hour, hour + 1) then 'the hour''s rollup has been purged, or rollups are off'
    end as not_compared, hour + 3600 <= first_job_end as precedes_jobs
from grid left join rolled_hours using (cluster, hour);

create table job_hours as
with jobs as (
    select cluster, run_id, job_id, db_index, if(list_contains(table_notes, 'no-association'), null, account) as account, alloc_tres,
        reservation, epoch(eligible_time)::bigint as eligible, epoch(start_time)::bigint as since, epoch(end_time)::bigint as until,
        suspended_s > 0 or state = 'SUSPENDED' as was_suspended, first_hour, last_hour
    from later join (select cluster, min(hour) as first_hour, max(hour) as last_hour from hours group by cluster) using (cluster)
    where step is null and start_time is not null
), spread as (
    select *, unnest(range(greatest(first_hour, since - (since - first_hour) % 3600),
        least(coalesce(until, last_hour), last_hour) + 1, 3600)) as hour
    from jobs
), timed as (
    -- A rollup that is made by hand before the hour is over charges what is running then to the end of the hour.
    select *, if(rolled_at < hour + 3600, rolled_at, null) as early_at, overlap(since, coalesce(until, $now), hour, hour + 3600) as ran_s,
        if(since > early_at, 0, overlap(since, if(until > early_at, null, until), hour, hour + 3600)) as charged_s
    from spread join hours using (cluster, hour)
), paused as (
    select run_id, hour,
        sum(overlap(greatest(s.since, t.since), least(coalesce(nullif(s.until, 0), $now), t.until), hour, hour + 3600)) as paused_s,
        sum(if(s.since > early_at, 0, overlap(greatest(s.since, t.since), least(
            if(s.until > early_at, null, nullif(s.until, 0)), if(t.until > early_at, null, t.until)), hour, hour + 3600))) as spared_s
    from timed t join suspensions s using (cluster, db_index) where was_suspended group by all
)
select cluster, run_id, job_id, account, alloc_tres, hour, not_compared, ran_s, charged_s,
    if(early_at in (since, until), hour + 3600 - early_at, 0) as borderline_s,
    coalesce(eligible < hour + 3600, false) as is_eligible, least(coalesce(paused_s, 0), ran_s) as paused_s,
    least(coalesce(spared_s, 0), charged_s) as spared_s
from timed left join paused using (run_id, hour);

-- Energy is a total and not a rate, so it has no TRES-seconds.
create view charges as
select * exclude (alloc_tres, entry), entry.key as tres, entry.value::hugeint as count,
    count * (ran_s - paused_s) as job_seconds,
    if(not_compared is null and is_eligible, count * (charged_s - if(tres = 'cpu', spared_s, 0)), 0) as due_seconds,
    if(not_compared is null and is_eligible and tres <> 'cpu', count * paused_s, 0) as suspended_seconds
from (select *, unnest(map_entries(alloc_tres)) as entry from job_hours) where entry.key <> 'energy';

create table balances as
with sums as (
    select cluster, hour, account, tres, job_seconds, due_seconds, count * borderline_s as leeway from charges
    union all by name
    select cluster, hour, account, tres, seconds::hugeint as rollup_seconds
    from rollups r join hours using (cluster) where grain = 'hour' and since = hour and tres <> 'energy'
    union all by name
    select cluster, hour, account, tres, ceil(share * overlap(since, until, hour, hour + 3600))::hugeint as idle_at_most, reservation
    from reservations join hours using (cluster) where since < hour + 3600 and until > hour
)
select cluster, hour, account, tres, not_compared, precedes_jobs,
    coalesce(sum(columns('_seconds$|^idle_at_most$|^leeway$')), 0), list(distinct reservation) filter (reservation is not null) as reservations
from sums join hours using (cluster, hour) group by cluster, hour, account, tres, not_compared, precedes_jobs;

create table gaps as
select *, rollup_seconds - due_seconds as gap, if(not_compared is null, least(greatest(gap, 0), idle_at_most), 0) as idle,
    gap - idle as rest, case
        when not_compared is not null then not_compared
        when abs(rest) <= leeway then 'a job started or ended in the second of the rollup'
        when rest > 0 and precedes_jobs then 'the hour''s jobs have been purged'
    end as excuse
from balances where gap <> 0;

-- The jobs that could account for a gap: an allocation that is not its extern step's, all of a job, or a multiple of its time.
create table suspects as
select cluster, hour, g.account, tres, list(job_id order by fit, due desc)[:10] as jobs
from (
    select g.*, job_id, c.due_seconds as due, case
            when e.alloc_tres[g.tres] <> count and rest = (e.alloc_tres[g.tres] - count) * charged_s then 1
            when rest = -c.due_seconds then 2
            when rest % nullif(charged_s, 0) = 0 then 3
            else 4
        end as fit
    from (from gaps where excuse is null and rest <> 0) g
    join charges c on (c.cluster, c.hour, c.tres) = (g.cluster, g.hour, g.tres) and c.account is not distinct from g.account
    left join (select run_id, alloc_tres from later where step = 'extern') e using (run_id)
    qualify fit = min(fit) over (partition by g.cluster, g.hour, g.account, g.tres)
) g group by all;

insert into differences by name
with parts as (
    select cluster, account, tres, hour, job_id, unnest([
        {reason: 'a suspended job is charged for everything but its CPUs', seconds: suspended_seconds},
        {reason: coalesce(not_compared, if(is_eligible, 'the rollup ran before the hour was over',
            'the rollup leaves out jobs without an eligible time')), seconds: due_seconds - job_seconds - suspended_seconds}
    ], recursive := true)
    from charges where due_seconds <> job_seconds or suspended_seconds <> 0
    union all by name
    select cluster, account, tres, hour, idle as seconds, 'idle time of reservation ' || array_to_string(list_sort(reservations), ', ') as reason
    from gaps
    union all by name
    select cluster, account, tres, hour, rest as seconds, excuse as reason from gaps where excuse is not null
), by_job as (
    select cluster, account, tres, reason, job_id, min(hour) as hour, sum(seconds) as seconds from parts where seconds <> 0 group by all
)
select 'rollups' as comparison, cluster, account, tres as field, to_timestamp(min(hour)) as since, sum(seconds) as seconds, reason,
    (list(job_id order by abs(seconds) desc, job_id) filter (job_id is not null))[:10] as jobs
from by_job group by cluster, account, tres, reason having sum(seconds) <> 0;

insert into differences by name
select 'rollups' as comparison, g.cluster, g.account, g.tres as field, to_timestamp(g.hour) as since, rest as seconds, jobs,
    (due_seconds + idle)::varchar as listed, rollup_seconds::varchar as tables
from gaps g left join suspects s on (s.cluster, s.hour, s.tres) = (g.cluster, g.hour, g.tres) and s.account is not distinct from g.account
where excuse is null and rest <> 0;

create table totals as
select cluster, account, tres, sum(job_seconds) as job_seconds, sum(rollup_seconds) as rollup_seconds
from balances group by all having sum(job_seconds) + sum(rollup_seconds) > 0;
