/*
summary = "Two runs of one job overlap in time."
severity = "error"
needs = ["Start"]
blames_neighbours = true
why = """
The overlap is charged twice. Slurm 22.05 can give the record that a resize opens the start time of the one that it \
closed. If the earlier run is still open, it is a runaway."""
exceptions = """
Jobs of different clusters share ids, so without a Cluster column an overlap is a warning unless the earlier run was \
resized or requeued."""
remedy = "The ledger takes the overlap off the later run. Compare with the controller's log for the job."
*/
with ids as (
    select run, coalesce(job_id_raw, try_cast(job_id as bigint), (hash(job_id) // 2)::bigint) as id from job_rows
), suspects as materialized (
    select run from ids where id in (select id from ids group by id having count(*) > 1)
), started as (
    select *, coalesce(job_id_raw::varchar, job_id) as id, run in (from runs_without_end) as lacks_end from runs
    where run in (from suspects) and start_time is not null and state is distinct from 'REVOKED'
        and (times_exact or state = 'RESIZING' or start_time < submit_time)
), ordered as (
    select *, coalesce(end_time,
        if(not has_finished(state, end_time) and state is not null or lacks_end, observed_at, null)) as held_until,
        lag({run_id: run_id, state: state, start_time: start_time, end_time: end_time, held_until: held_until,
            times_exact: times_exact}) over (partition by cluster, id order by submit_time, start_time, seq) as earlier
    from started
)
select if(earlier.end_time is null, earlier.run_id, run_id) as run_id, start_time as occurred_at,
    main_tres(gpus) as tres, earlier.held_until as expected, 'the end of the earlier run' as expected_from,
    start_time as actual,
    seconds_between(greatest(start_time, earlier.start_time), least(earlier.held_until, held_until)) as overlap,
    main_hours(gpus, cpus, overlap) as hours_at_stake,
    if(cluster is not null or earlier.state in ('RESIZING', 'REQUEUED'), 'error', 'warning') as severity,
    case when earlier.end_time is null then 'A run is still open although its id has run again'
        when earlier.state = 'RESIZING' then 'The time before a resize is counted twice'
        else 'Two runs of one job overlap' end as cause,
    if(overlap > 0, format('two runs of the job overlap by {} s', overlap), 'the job has a later run') as message,
    case when earlier.end_time is null then 'end' when severity = 'error' then 'start' end as doubts,
    if(doubts = 'end', 'the start of its next run', 'the end of the record before it') as witness,
    if(doubts = 'end', start_time, earlier.end_time) as witness_time
from ordered where start_time < earlier.held_until and (overlap > 0 or earlier.end_time is null)
    -- sacct -T only shortens a run, so an overlap at a resize is real even if the times are cut.
    and (times_exact and earlier.times_exact or earlier.state = 'RESIZING' and earlier.end_time = submit_time)
